set(link ${CMAKE_SOURCE_DIR}/manifests/link)
berth_embed(link ${link}/namespace.yaml ${link}/rbac.yaml ${link}/deployment.yaml)
berth_folder(cli berth_hub berth_addon_agent berth_scheduler)

add_executable(berth main.cc)
target_compile_definitions(berth PRIVATE BERTH_VERSION="${PROJECT_VERSION}")
target_link_libraries(berth berth_cli)
add_custom_command(TARGET berth POST_BUILD
                   COMMAND ${CMAKE_COMMAND} -E create_symlink berth $<TARGET_FILE_DIR:berth>/kubectl-berth)
