from permlearn_ui.lessons.listing import list_built_in, list_own
from permlearn_ui.shell.frame import show_page

show_page("home", before=list_own, after=list_built_in)
