/* The runtime's simplest calls under the vendors' own symbols, for callers that have no header: a configure script's
 * probe, old C, or Fortran. None of them takes a structure, since Heddle's differ. They are hidden, so they never
 * answer a vendor's library. */
#define JUMP(name, own)                                                                              \
    __asm__(".pushsection .text\n.weak " name "\n.hidden " name "\n.type " name ", @function\n" name \
            ": endbr64\njmp __heddle_" own "@PLT\n.popsection")
#define CALL(name)                    \
    JUMP("cuda" #name, "cuda" #name); \
    JUMP("hip" #name, "cuda" #name)

CALL(DeviceReset);
CALL(DeviceSynchronize);
CALL(Free);
CALL(GetDevice);
CALL(GetDeviceCount);
CALL(GetErrorString);
CALL(GetLastError);
CALL(Malloc);
CALL(MallocManaged);
CALL(MemGetInfo);
CALL(Memcpy);
CALL(Memset);
CALL(SetDevice);
