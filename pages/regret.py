from permlearn_ui.shell.frame import show_page

show_page("regret")
