berth_embed(accelerators ${CMAKE_CURRENT_SOURCE_DIR}/accelerators.yaml)
berth_embed(read_fields ${CMAKE_CURRENT_SOURCE_DIR}/read_fields.yaml)
berth_folder(api berth_engine berth_proto)

set(generated ${CMAKE_BINARY_DIR}/generated)
set(sources ${generated}/api/fleet.pb.cc ${generated}/api/fleet.grpc.pb.cc)
add_custom_command(
  OUTPUT ${sources} ${generated}/api/fleet.pb.h ${generated}/api/fleet.grpc.pb.h
  COMMAND protobuf::protoc -I${CMAKE_SOURCE_DIR} --cpp_out=${generated} --grpc_out=${generated}
          --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN} ${CMAKE_CURRENT_SOURCE_DIR}/fleet.proto
  DEPENDS fleet.proto)
add_library(berth_proto STATIC ${sources})
target_link_libraries(berth_proto PUBLIC protobuf::libprotobuf PkgConfig::GRPC)
