from permlearn_ui.shell import page

with page("home", "PermLearn"):
    pass
