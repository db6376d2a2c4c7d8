berth_embed(accelerators ${CMAKE_CURRENT_SOURCE_DIR}/accelerators.yaml)
berth_embed(read_fields ${CMAKE_CURRENT_SOURCE_DIR}/read_fields.yaml)
berth_folder(api berth_engine berth_proto)

set(generated ${CMAKE_BINARY_DIR}/generated)
file(GLOB protos CONFIGURE_DEPENDS *.proto)
foreach(proto ${protos})
  cmake_path(GET proto STEM name)
  set(stem ${generated}/api/${name})
  add_custom_command(
    OUTPUT ${stem}.pb.cc ${stem}.pb.h ${stem}.grpc.pb.cc ${stem}.grpc.pb.h
    COMMAND protobuf::protoc -I${CMAKE_SOURCE_DIR} --cpp_out=${generated} --grpc_out=${generated}
            --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN} ${proto}
    DEPENDS ${proto})
  list(APPEND sources ${stem}.pb.cc ${stem}.grpc.pb.cc)
endforeach()
add_library(berth_proto STATIC ${sources})
target_link_libraries(berth_proto PUBLIC protobuf::libprotobuf PkgConfig::GRPC)
