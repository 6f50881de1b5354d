from permlearn_ui.shell.frame import route

route()
