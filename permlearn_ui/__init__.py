"""The dashboard: Streamlit's side of the pages, uploads, lessons and the launcher."""

import os

# Each visitor has a thread already, so BLAS threads would only fight. NumPy reads this as it is imported.
os.environ.setdefault("OMP_NUM_THREADS", "1")
