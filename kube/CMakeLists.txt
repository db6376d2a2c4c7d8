berth_folder(kube berth_api CURL::libcurl)
