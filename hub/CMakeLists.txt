file(GLOB crds CONFIGURE_DEPENDS ${CMAKE_SOURCE_DIR}/manifests/crds/*s.yaml)
berth_embed(crds ${crds})
berth_folder(hub berth_kube ${GRPC_REFLECTION})
