# pip's Ninja is in a temporary folder, so the path that an interrupted build cached no longer exists.
set(CMAKE_MAKE_PROGRAM ninja CACHE FILEPATH "" FORCE)
