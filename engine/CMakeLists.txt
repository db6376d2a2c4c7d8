berth_embed(default_scheduler ${CMAKE_CURRENT_SOURCE_DIR}/config/default.yaml)
# Not through its imported target, whose flags would set the language back to C++11.
berth_folder(engine berth_base ${RE2_LIBRARIES})
