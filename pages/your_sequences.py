from permlearn_ui.shell.frame import show_page
from permlearn_ui.uploads.sequences import take_sequences

show_page("your_sequences", before=take_sequences)
