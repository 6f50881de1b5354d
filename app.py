import streamlit as st

from permlearn_ui.shell import route

route(
    {
        "": [
            st.Page("pages/home.py", title="PermLearn", default=True),
            st.Page("pages/reference.py", title="Reference"),
        ],
        "Permutations": [
            st.Page("pages/trials.py", title="Trials"),
            st.Page("pages/balancing.py", title="Balancing"),
            st.Page("pages/birkhoff.py", title="Birkhoff"),
            st.Page("pages/regret.py", title="Regret"),
            st.Page("pages/your_rankings.py", title="Your rankings"),
        ],
        "Spectral": [
            st.Page("pages/hankel.py", title="Hankel"),
            st.Page("pages/svd_vs_convex.py", title="SVD or convex?"),
            st.Page("pages/your_sequences.py", title="Your sequences"),
        ],
    }
)
