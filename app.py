import streamlit as st

from permlearn_ui.shell import route

route(
    {
        "": [st.Page("pages/home.py", title="PermLearn", default=True)],
        "Permutations": [
            st.Page("pages/trials.py", title="Trials"),
        ],
    }
)
