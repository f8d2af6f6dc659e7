# cmake -DOUTPUT=<file.cpp> -DFOLDER=<src/ocl> -P embed_kernels.cmake: each name.cl becomes sources::name.
file(GLOB kernels ${FOLDER}/*.cl)
set(text "#include \"ocl/sources.hpp\"\n")
foreach(kernel IN LISTS kernels)
  get_filename_component(name ${kernel} NAME_WE)
  file(READ ${kernel} source)
  string(APPEND text "const std::string_view aureole::sources::${name} = R\"opencl(${source})opencl\";\n")
endforeach()
file(WRITE ${OUTPUT} "${text}")
