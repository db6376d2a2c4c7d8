berth_folder(scheduler berth_kube)
