berth_folder(base absl::statusor absl::strings absl::time absl::flat_hash_map absl::flat_hash_set
             absl::cleanup fmt::fmt spdlog::spdlog yaml-cpp OpenSSL::Crypto OpenSSL::SSL
             Threads::Threads ${CPPREST} ${PROMETHEUS})
