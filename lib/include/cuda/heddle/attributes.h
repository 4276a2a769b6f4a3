/* What can be asked of a device: __HEDDLE_ATTRIBUTE(CUDA's name, HIP's name, number, its member of cudaDeviceProp). */
__HEDDLE_ATTRIBUTE(cudaDevAttrMaxThreadsPerBlock, hipDeviceAttributeMaxThreadsPerBlock, 1, maxThreadsPerBlock)
__HEDDLE_ATTRIBUTE(cudaDevAttrMaxBlockDimX, hipDeviceAttributeMaxBlockDimX, 2, maxThreadsDim[0])
__HEDDLE_ATTRIBUTE(cudaDevAttrMaxBlockDimY, hipDeviceAttributeMaxBlockDimY, 3, maxThreadsDim[1])
__HEDDLE_ATTRIBUTE(cudaDevAttrMaxBlockDimZ, hipDeviceAttributeMaxBlockDimZ, 4, maxThreadsDim[2])
__HEDDLE_ATTRIBUTE(cudaDevAttrMaxGridDimX, hipDeviceAttributeMaxGridDimX, 5, maxGridSize[0])
__HEDDLE_ATTRIBUTE(cudaDevAttrMaxGridDimY, hipDeviceAttributeMaxGridDimY, 6, maxGridSize[1])
__HEDDLE_ATTRIBUTE(cudaDevAttrMaxGridDimZ, hipDeviceAttributeMaxGridDimZ, 7, maxGridSize[2])
__HEDDLE_ATTRIBUTE(cudaDevAttrMaxSharedMemoryPerBlock, hipDeviceAttributeMaxSharedMemoryPerBlock, 8, sharedMemPerBlock)
__HEDDLE_ATTRIBUTE(cudaDevAttrTotalConstantMemory, hipDeviceAttributeTotalConstantMemory, 9, totalConstMem)
__HEDDLE_ATTRIBUTE(cudaDevAttrWarpSize, hipDeviceAttributeWarpSize, 10, warpSize)
__HEDDLE_ATTRIBUTE(cudaDevAttrMaxPitch, hipDeviceAttributeMaxPitch, 11, memPitch)
__HEDDLE_ATTRIBUTE(cudaDevAttrMaxRegistersPerBlock, hipDeviceAttributeMaxRegistersPerBlock, 12, regsPerBlock)
__HEDDLE_ATTRIBUTE(cudaDevAttrClockRate, hipDeviceAttributeClockRate, 13, clockRate)
__HEDDLE_ATTRIBUTE(cudaDevAttrTextureAlignment, hipDeviceAttributeTextureAlignment, 14, textureAlignment)
__HEDDLE_ATTRIBUTE(cudaDevAttrGpuOverlap, hipDeviceAttributeDeviceOverlap, 15, deviceOverlap)
__HEDDLE_ATTRIBUTE(cudaDevAttrMultiProcessorCount, hipDeviceAttributeMultiprocessorCount, 16, multiProcessorCount)
__HEDDLE_ATTRIBUTE(cudaDevAttrKernelExecTimeout, hipDeviceAttributeKernelExecTimeout, 17, kernelExecTimeoutEnabled)
__HEDDLE_ATTRIBUTE(cudaDevAttrIntegrated, hipDeviceAttributeIntegrated, 18, integrated)
__HEDDLE_ATTRIBUTE(cudaDevAttrCanMapHostMemory, hipDeviceAttributeCanMapHostMemory, 19, canMapHostMemory)
__HEDDLE_ATTRIBUTE(cudaDevAttrComputeMode, hipDeviceAttributeComputeMode, 20, computeMode)
__HEDDLE_ATTRIBUTE(cudaDevAttrMaxTexture1DWidth, hipDeviceAttributeMaxTexture1DWidth, 21, maxTexture1D)
__HEDDLE_ATTRIBUTE(cudaDevAttrMaxTexture2DWidth, hipDeviceAttributeMaxTexture2DWidth, 22, maxTexture2D[0])
__HEDDLE_ATTRIBUTE(cudaDevAttrMaxTexture2DHeight, hipDeviceAttributeMaxTexture2DHeight, 23, maxTexture2D[1])
__HEDDLE_ATTRIBUTE(cudaDevAttrMaxTexture3DWidth, hipDeviceAttributeMaxTexture3DWidth, 24, maxTexture3D[0])
__HEDDLE_ATTRIBUTE(cudaDevAttrMaxTexture3DHeight, hipDeviceAttributeMaxTexture3DHeight, 25, maxTexture3D[1])
__HEDDLE_ATTRIBUTE(cudaDevAttrMaxTexture3DDepth, hipDeviceAttributeMaxTexture3DDepth, 26, maxTexture3D[2])
__HEDDLE_ATTRIBUTE(cudaDevAttrConcurrentKernels, hipDeviceAttributeConcurrentKernels, 31, concurrentKernels)
__HEDDLE_ATTRIBUTE(cudaDevAttrEccEnabled, hipDeviceAttributeEccEnabled, 32, ECCEnabled)
__HEDDLE_ATTRIBUTE(cudaDevAttrPciBusId, hipDeviceAttributePciBusId, 33, pciBusID)
__HEDDLE_ATTRIBUTE(cudaDevAttrPciDeviceId, hipDeviceAttributePciDeviceId, 34, pciDeviceID)
__HEDDLE_ATTRIBUTE(cudaDevAttrTccDriver, hipDeviceAttributeTccDriver, 35, tccDriver)
__HEDDLE_ATTRIBUTE(cudaDevAttrMemoryClockRate, hipDeviceAttributeMemoryClockRate, 36, memoryClockRate)
__HEDDLE_ATTRIBUTE(cudaDevAttrGlobalMemoryBusWidth, hipDeviceAttributeMemoryBusWidth, 37, memoryBusWidth)
__HEDDLE_ATTRIBUTE(cudaDevAttrL2CacheSize, hipDeviceAttributeL2CacheSize, 38, l2CacheSize)
__HEDDLE_ATTRIBUTE(cudaDevAttrMaxThreadsPerMultiProcessor, hipDeviceAttributeMaxThreadsPerMultiProcessor, 39,
                   maxThreadsPerMultiProcessor)
__HEDDLE_ATTRIBUTE(cudaDevAttrAsyncEngineCount, hipDeviceAttributeAsyncEngineCount, 40, asyncEngineCount)
__HEDDLE_ATTRIBUTE(cudaDevAttrUnifiedAddressing, hipDeviceAttributeUnifiedAddressing, 41, unifiedAddressing)
__HEDDLE_ATTRIBUTE(cudaDevAttrPciDomainId, hipDeviceAttributePciDomainId, 50, pciDomainID)
__HEDDLE_ATTRIBUTE(cudaDevAttrTexturePitchAlignment, hipDeviceAttributeTexturePitchAlignment, 51, texturePitchAlignment)
__HEDDLE_ATTRIBUTE(cudaDevAttrMaxTexture1DLinearWidth, hipDeviceAttributeMaxTexture1DLinear, 69, maxTexture1DLinear)
__HEDDLE_ATTRIBUTE(cudaDevAttrComputeCapabilityMajor, hipDeviceAttributeComputeCapabilityMajor, 75, major)
__HEDDLE_ATTRIBUTE(cudaDevAttrComputeCapabilityMinor, hipDeviceAttributeComputeCapabilityMinor, 76, minor)
__HEDDLE_ATTRIBUTE(cudaDevAttrStreamPrioritiesSupported, hipDeviceAttributeStreamPrioritiesSupported, 78,
                   streamPrioritiesSupported)
__HEDDLE_ATTRIBUTE(cudaDevAttrGlobalL1CacheSupported, hipDeviceAttributeGlobalL1CacheSupported, 79,
                   globalL1CacheSupported)
__HEDDLE_ATTRIBUTE(cudaDevAttrLocalL1CacheSupported, hipDeviceAttributeLocalL1CacheSupported, 80, localL1CacheSupported)
__HEDDLE_ATTRIBUTE(cudaDevAttrMaxSharedMemoryPerMultiprocessor, hipDeviceAttributeMaxSharedMemoryPerMultiprocessor, 81,
                   sharedMemPerMultiprocessor)
__HEDDLE_ATTRIBUTE(cudaDevAttrMaxRegistersPerMultiprocessor, hipDeviceAttributeMaxRegistersPerMultiprocessor, 82,
                   regsPerMultiprocessor)
__HEDDLE_ATTRIBUTE(cudaDevAttrManagedMemory, hipDeviceAttributeManagedMemory, 83, managedMemory)
__HEDDLE_ATTRIBUTE(cudaDevAttrIsMultiGpuBoard, hipDeviceAttributeIsMultiGpuBoard, 84, isMultiGpuBoard)
__HEDDLE_ATTRIBUTE(cudaDevAttrHostNativeAtomicSupported, hipDeviceAttributeHostNativeAtomicSupported, 86,
                   hostNativeAtomicSupported)
__HEDDLE_ATTRIBUTE(cudaDevAttrPageableMemoryAccess, hipDeviceAttributePageableMemoryAccess, 88, pageableMemoryAccess)
__HEDDLE_ATTRIBUTE(cudaDevAttrConcurrentManagedAccess, hipDeviceAttributeConcurrentManagedAccess, 89,
                   concurrentManagedAccess)
__HEDDLE_ATTRIBUTE(cudaDevAttrComputePreemptionSupported, hipDeviceAttributeComputePreemptionSupported, 90,
                   computePreemptionSupported)
__HEDDLE_ATTRIBUTE(cudaDevAttrCanUseHostPointerForRegisteredMem, hipDeviceAttributeCanUseHostPointerForRegisteredMem,
                   91, canUseHostPointerForRegisteredMem)
__HEDDLE_ATTRIBUTE(cudaDevAttrCooperativeLaunch, hipDeviceAttributeCooperativeLaunch, 95, cooperativeLaunch)
__HEDDLE_ATTRIBUTE(cudaDevAttrCooperativeMultiDeviceLaunch, hipDeviceAttributeCooperativeMultiDeviceLaunch, 96,
                   cooperativeMultiDeviceLaunch)
__HEDDLE_ATTRIBUTE(cudaDevAttrMaxSharedMemoryPerBlockOptin, hipDeviceAttributeSharedMemPerBlockOptin, 97,
                   sharedMemPerBlockOptin)
__HEDDLE_ATTRIBUTE(cudaDevAttrHostRegisterSupported, hipDeviceAttributeHostRegisterSupported, 99, hostRegisterSupported)
__HEDDLE_ATTRIBUTE(cudaDevAttrMaxBlocksPerMultiprocessor, hipDeviceAttributeMaxBlocksPerMultiProcessor, 106,
                   maxBlocksPerMultiProcessor)
__HEDDLE_ATTRIBUTE(cudaDevAttrMaxPersistingL2CacheSize, hipDeviceAttributePersistingL2CacheMaxSize, 108,
                   persistingL2CacheMaxSize)
__HEDDLE_ATTRIBUTE(cudaDevAttrReservedSharedMemoryPerBlock, hipDeviceAttributeReservedSharedMemPerBlock, 111,
                   reservedSharedMemPerBlock)
__HEDDLE_ATTRIBUTE(cudaDevAttrMemoryPoolsSupported, hipDeviceAttributeMemoryPoolsSupported, 115, memoryPoolsSupported)
__HEDDLE_ATTRIBUTE(cudaDevAttrClusterLaunch, hipDeviceAttributeClusterLaunch, 120, clusterLaunch)
