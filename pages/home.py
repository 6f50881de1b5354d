from permlearn_ui.lessons.listing import list_lessons
from permlearn_ui.shell.frame import show_page

show_page("home", after=list_lessons)
