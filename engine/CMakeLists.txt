berth_folder(engine berth_base)
