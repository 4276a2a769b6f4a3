# The toolkit's libnvrtc and libhiprtc, over libheddle.
add_library(heddle_rtc OBJECT src/rtc/options.c src/rtc/program.c src/rtc/words.c)
foreach(name nvrtc hiprtc)
  add_library(heddle-${name} SHARED src/rtc/${name}.c)
  target_link_libraries(heddle-${name} PRIVATE heddle_rtc heddle-shared)
endforeach()
heddle_toolkit_library(heddle-nvrtc lib64 libnvrtc.so.12 libnvrtc.so libnvrtc.so.13)
heddle_toolkit_library(heddle-hiprtc lib64 libhiprtc.so.6 libhiprtc.so libhiprtc.so.7)
