berth_folder(addon_agent berth_kube)
