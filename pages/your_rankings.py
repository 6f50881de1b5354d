from permlearn_ui.shell.frame import show_page
from permlearn_ui.uploads.rankings import take_rankings

show_page("your_rankings", before=take_rankings)
