# An installed tree that can be moved, and packages of it. The command finds lib/heddle from its own place.
include(CMakePackageConfigHelpers)

install(TARGETS heddle RUNTIME DESTINATION bin)
install(TARGETS heddle-shared heddle-static EXPORT heddle LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
install(TARGETS heddle-offload heddle-offload-shared heddle-support heddle-fast-math DESTINATION lib/heddle)
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/links)
file(CREATE_LINK ../libheddle.a ${CMAKE_BINARY_DIR}/links/libheddle-core.a SYMBOLIC)
install(FILES ${CMAKE_BINARY_DIR}/lib/libheddle-openmp.a ${CMAKE_BINARY_DIR}/links/libheddle-core.a DESTINATION lib/heddle)
install(FILES include/heddle.h DESTINATION include)
install(FILES docs/heddle.1 DESTINATION share/man/man1)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/heddle)
install(DIRECTORY docs examples DESTINATION share/doc/heddle PATTERN heddle.1 EXCLUDE)

configure_file(cmake/heddle.pc.in heddle.pc @ONLY)
install(FILES ${CMAKE_BINARY_DIR}/heddle.pc DESTINATION lib/pkgconfig)

write_basic_package_version_file(heddle-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT heddle NAMESPACE heddle:: FILE heddle-config.cmake DESTINATION lib/cmake/heddle)
install(FILES ${CMAKE_BINARY_DIR}/heddle-config-version.cmake DESTINATION lib/cmake/heddle)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Heddle authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "A small, fast C compiler for OpenMP offload to NVIDIA, AMD and CPU lanes")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6-dev (>= 2.34), binutils, libgomp1")
include(CPack)
