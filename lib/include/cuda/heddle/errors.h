/* The runtime's errors: __HEDDLE_ERROR(CUDA's name, HIP's name, number, text). */
__HEDDLE_ERROR(cudaSuccess, hipSuccess, 0, "no error")
__HEDDLE_ERROR(cudaErrorInvalidValue, hipErrorInvalidValue, 1, "invalid argument")
__HEDDLE_ERROR(cudaErrorMemoryAllocation, hipErrorOutOfMemory, 2, "out of memory")
__HEDDLE_ERROR(cudaErrorInitializationError, hipErrorNotInitialized, 3, "initialization error")
__HEDDLE_ERROR(cudaErrorCudartUnloading, hipErrorDeinitialized, 4, "driver shutting down")
__HEDDLE_ERROR(cudaErrorProfilerDisabled, hipErrorProfilerDisabled, 5, "the profiler is disabled")
__HEDDLE_ERROR(cudaErrorInvalidConfiguration, hipErrorInvalidConfiguration, 9, "invalid configuration argument")
__HEDDLE_ERROR(cudaErrorInvalidPitchValue, hipErrorInvalidPitchValue, 12, "invalid pitch argument")
__HEDDLE_ERROR(cudaErrorInvalidSymbol, hipErrorInvalidSymbol, 13, "invalid device symbol")
__HEDDLE_ERROR(cudaErrorInvalidHostPointer, hipErrorInvalidHostPointer, 16, "invalid host pointer")
__HEDDLE_ERROR(cudaErrorInvalidDevicePointer, hipErrorInvalidDevicePointer, 17, "invalid device pointer")
__HEDDLE_ERROR(cudaErrorInvalidTexture, hipErrorInvalidTexture, 18, "invalid texture")
__HEDDLE_ERROR(cudaErrorInvalidChannelDescriptor, hipErrorInvalidChannelDescriptor, 20, "invalid channel descriptor")
__HEDDLE_ERROR(cudaErrorInvalidMemcpyDirection, hipErrorInvalidMemcpyDirection, 21, "invalid copy direction for memcpy")
__HEDDLE_ERROR(cudaErrorInvalidFilterSetting, hipErrorInvalidFilterSetting, 26,
               "linear filtering needs floating-point results")
__HEDDLE_ERROR(cudaErrorInvalidNormSetting, hipErrorInvalidNormSetting, 27,
               "only 8-bit and 16-bit integers can be read as normalized floats")
__HEDDLE_ERROR(cudaErrorInsufficientDriver, hipErrorInsufficientDriver, 35, "the driver is too old")
__HEDDLE_ERROR(cudaErrorDevicesUnavailable, hipErrorDevicesUnavailable, 46, "the devices are busy or unavailable")
__HEDDLE_ERROR(cudaErrorMissingConfiguration, hipErrorMissingConfiguration, 52,
               "a kernel was called without a launch configuration")
__HEDDLE_ERROR(cudaErrorInvalidDeviceFunction, hipErrorInvalidDeviceFunction, 98, "invalid device function")
__HEDDLE_ERROR(cudaErrorNoDevice, hipErrorNoDevice, 100, "no CUDA-capable device is detected")
__HEDDLE_ERROR(cudaErrorInvalidDevice, hipErrorInvalidDevice, 101, "invalid device ordinal")
__HEDDLE_ERROR(cudaErrorInvalidKernelImage, hipErrorInvalidImage, 200, "device kernel image is invalid")
__HEDDLE_ERROR(cudaErrorDeviceUninitialized, hipErrorInvalidContext, 201, "invalid device context")
__HEDDLE_ERROR(cudaErrorNoKernelImageForDevice, hipErrorNoBinaryForGpu, 209,
               "no kernel image is available for execution on the device")
__HEDDLE_ERROR(cudaErrorECCUncorrectable, hipErrorECCNotCorrectable, 214, "uncorrectable ECC error")
__HEDDLE_ERROR(cudaErrorUnsupportedLimit, hipErrorUnsupportedLimit, 215, "the device has no such limit")
__HEDDLE_ERROR(cudaErrorDeviceAlreadyInUse, hipErrorContextAlreadyInUse, 216, "the device is in use by another thread")
__HEDDLE_ERROR(cudaErrorPeerAccessUnsupported, hipErrorPeerAccessUnsupported, 217,
               "peer access is not supported between these two devices")
__HEDDLE_ERROR(cudaErrorInvalidPtx, hipErrorInvalidKernelFile, 218, "the driver could not compile the PTX")
__HEDDLE_ERROR(cudaErrorUnsupportedPtxVersion, hipErrorUnsupportedPtxVersion, 222, "the PTX is too new for the driver")
__HEDDLE_ERROR(cudaErrorFileNotFound, hipErrorFileNotFound, 301, "file not found")
__HEDDLE_ERROR(cudaErrorOperatingSystem, hipErrorOperatingSystem, 304, "a call to the operating system failed")
__HEDDLE_ERROR(cudaErrorInvalidResourceHandle, hipErrorInvalidHandle, 400, "invalid resource handle")
__HEDDLE_ERROR(cudaErrorIllegalState, hipErrorIllegalState, 401, "the operation is not possible in this state")
__HEDDLE_ERROR(cudaErrorSymbolNotFound, hipErrorNotFound, 500, "named symbol not found")
__HEDDLE_ERROR(cudaErrorNotReady, hipErrorNotReady, 600, "device not ready")
__HEDDLE_ERROR(cudaErrorIllegalAddress, hipErrorIllegalAddress, 700, "an illegal memory access was encountered")
__HEDDLE_ERROR(cudaErrorLaunchOutOfResources, hipErrorLaunchOutOfResources, 701,
               "too many resources requested for launch")
__HEDDLE_ERROR(cudaErrorLaunchTimeout, hipErrorLaunchTimeOut, 702, "the launch timed out")
__HEDDLE_ERROR(cudaErrorPeerAccessAlreadyEnabled, hipErrorPeerAccessAlreadyEnabled, 704,
               "peer access is already enabled")
__HEDDLE_ERROR(cudaErrorPeerAccessNotEnabled, hipErrorPeerAccessNotEnabled, 705, "peer access has not been enabled")
__HEDDLE_ERROR(cudaErrorSetOnActiveProcess, hipErrorSetOnActiveProcess, 708,
               "the device is already active in this process")
__HEDDLE_ERROR(cudaErrorContextIsDestroyed, hipErrorContextIsDestroyed, 709, "the context is destroyed")
__HEDDLE_ERROR(cudaErrorAssert, hipErrorAssert, 710, "device-side assert triggered")
__HEDDLE_ERROR(cudaErrorHostMemoryAlreadyRegistered, hipErrorHostMemoryAlreadyRegistered, 712,
               "the memory is already registered")
__HEDDLE_ERROR(cudaErrorHostMemoryNotRegistered, hipErrorHostMemoryNotRegistered, 713, "the memory is not registered")
__HEDDLE_ERROR(cudaErrorHardwareStackError, hipErrorHardwareStackError, 714, "hardware stack error")
__HEDDLE_ERROR(cudaErrorIllegalInstruction, hipErrorIllegalInstruction, 715, "an illegal instruction was encountered")
__HEDDLE_ERROR(cudaErrorMisalignedAddress, hipErrorMisalignedAddress, 716, "misaligned address")
__HEDDLE_ERROR(cudaErrorInvalidAddressSpace, hipErrorInvalidAddressSpace, 717,
               "the operation is not possible in this address space")
__HEDDLE_ERROR(cudaErrorInvalidPc, hipErrorInvalidPc, 718, "invalid program counter")
__HEDDLE_ERROR(cudaErrorLaunchFailure, hipErrorLaunchFailure, 719, "unspecified launch failure")
__HEDDLE_ERROR(cudaErrorCooperativeLaunchTooLarge, hipErrorCooperativeLaunchTooLarge, 720,
               "too many blocks in cooperative launch")
__HEDDLE_ERROR(cudaErrorNotPermitted, hipErrorNotPermitted, 800, "operation not permitted")
__HEDDLE_ERROR(cudaErrorNotSupported, hipErrorNotSupported, 801, "operation not supported")
__HEDDLE_ERROR(cudaErrorStreamCaptureUnsupported, hipErrorStreamCaptureUnsupported, 900,
               "operation not permitted when stream is capturing")
__HEDDLE_ERROR(cudaErrorStreamCaptureInvalidated, hipErrorStreamCaptureInvalidated, 901,
               "the capture failed because of an earlier error")
__HEDDLE_ERROR(cudaErrorStreamCaptureMerge, hipErrorStreamCaptureMerge, 902, "the operation would merge two captures")
__HEDDLE_ERROR(cudaErrorStreamCaptureUnmatched, hipErrorStreamCaptureUnmatched, 903,
               "the capture did not begin in this stream")
__HEDDLE_ERROR(cudaErrorStreamCaptureUnjoined, hipErrorStreamCaptureUnjoined, 904,
               "a stream that joined the capture has work that was not waited for")
__HEDDLE_ERROR(cudaErrorStreamCaptureIsolation, hipErrorStreamCaptureIsolation, 905,
               "the operation would depend on work outside the capture")
__HEDDLE_ERROR(cudaErrorStreamCaptureImplicit, hipErrorStreamCaptureImplicit, 906,
               "the default stream would depend on a capturing stream")
__HEDDLE_ERROR(cudaErrorCapturedEvent, hipErrorCapturedEvent, 907, "the event was last recorded in a capturing stream")
__HEDDLE_ERROR(cudaErrorTimeout, hipErrorTimeout, 909, "the wait timed out")
__HEDDLE_ERROR(cudaErrorGraphExecUpdateFailure, hipErrorGraphExecUpdateFailure, 910, "the graph could not be updated")
__HEDDLE_ERROR(cudaErrorUnknown, hipErrorUnknown, 999, "unknown error")

/* Heddle never gives these, but programs name them. */
__HEDDLE_ERROR(cudaErrorProfilerNotInitialized, hipErrorProfilerNotInitialized, 6, "the profiler is not initialized")
__HEDDLE_ERROR(cudaErrorProfilerAlreadyStarted, hipErrorProfilerAlreadyStarted, 7, "the profiler has already started")
__HEDDLE_ERROR(cudaErrorProfilerAlreadyStopped, hipErrorProfilerAlreadyStopped, 8, "the profiler has already stopped")
__HEDDLE_ERROR(cudaErrorInvalidTextureBinding, hipErrorInvalidTextureBinding, 19, "invalid texture binding")
__HEDDLE_ERROR(cudaErrorAddressOfConstant, hipErrorAddressOfConstant, 22, "the address of a constant was taken")
__HEDDLE_ERROR(cudaErrorTextureFetchFailed, hipErrorTextureFetchFailed, 23, "a texture fetch failed")
__HEDDLE_ERROR(cudaErrorTextureNotBound, hipErrorTextureNotBound, 24, "the texture is not bound")
__HEDDLE_ERROR(cudaErrorSynchronizationError, hipErrorSynchronizationError, 25, "synchronization error")
__HEDDLE_ERROR(cudaErrorMixedDeviceExecution, hipErrorMixedDeviceExecution, 28, "device and emulated code were mixed")
__HEDDLE_ERROR(cudaErrorNotYetImplemented, hipErrorNotYetImplemented, 31, "not implemented")
__HEDDLE_ERROR(cudaErrorMemoryValueTooLarge, hipErrorMemoryValueTooLarge, 32, "a device pointer is too large")
__HEDDLE_ERROR(cudaErrorInvalidSurface, hipErrorInvalidSurface, 37, "invalid surface")
__HEDDLE_ERROR(cudaErrorDuplicateVariableName, hipErrorDuplicateVariableName, 43, "two variables have one name")
__HEDDLE_ERROR(cudaErrorDuplicateTextureName, hipErrorDuplicateTextureName, 44, "two textures have one name")
__HEDDLE_ERROR(cudaErrorDuplicateSurfaceName, hipErrorDuplicateSurfaceName, 45, "two surfaces have one name")
__HEDDLE_ERROR(cudaErrorIncompatibleDriverContext, hipErrorIncompatibleDriverContext, 49,
               "the driver's context is incompatible")
__HEDDLE_ERROR(cudaErrorPriorLaunchFailure, hipErrorPriorLaunchFailure, 53, "an earlier launch failed")
__HEDDLE_ERROR(cudaErrorLaunchMaxDepthExceeded, hipErrorLaunchMaxDepthExceeded, 65, "launches are nested too deeply")
__HEDDLE_ERROR(cudaErrorLaunchFileScopedTex, hipErrorLaunchFileScopedTex, 66,
               "a nested launch uses a file-scope texture")
__HEDDLE_ERROR(cudaErrorLaunchFileScopedSurf, hipErrorLaunchFileScopedSurf, 67,
               "a nested launch uses a file-scope surface")
__HEDDLE_ERROR(cudaErrorSyncDepthExceeded, hipErrorSyncDepthExceeded, 68, "synchronization is nested too deeply")
__HEDDLE_ERROR(cudaErrorLaunchPendingCountExceeded, hipErrorLaunchPendingCountExceeded, 69,
               "too many launches are pending")
__HEDDLE_ERROR(cudaErrorStartupFailure, hipErrorStartupFailure, 127, "the runtime could not start")
__HEDDLE_ERROR(cudaErrorMapBufferObjectFailed, hipErrorMapBufferObjectFailed, 205, "a buffer could not be mapped")
__HEDDLE_ERROR(cudaErrorUnmapBufferObjectFailed, hipErrorUnmapBufferObjectFailed, 206, "a buffer could not be unmapped")
__HEDDLE_ERROR(cudaErrorSharedObjectSymbolNotFound, hipErrorSharedObjectSymbolNotFound, 302,
               "a symbol of a shared object was not found")
__HEDDLE_ERROR(cudaErrorSharedObjectInitFailed, hipErrorSharedObjectInitFailed, 303,
               "a shared object could not be initialized")
__HEDDLE_ERROR(cudaErrorTooManyPeers, hipErrorTooManyPeers, 711, "too many peers")
__HEDDLE_ERROR(cudaErrorApiFailureBase, hipErrorApiFailureBase, 10000, "a driver call failed")
