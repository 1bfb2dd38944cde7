"""Writes the pickles in this folder. Run it with Python 2.7 and NumPy 1.16."""

import datetime
import pickle

import numpy as np

raw = b"Z\xc3\xbcrich"
obj = {
    "low": np.array([[-500.0, 1.5]], dtype="f4"),
    "zeros": np.zeros(2, dtype="i2"),
    "gamma": np.float64(0.99),
    "table": np.array([(200, -1.0)], dtype=[("a", "u1"), ("b", "f8")]),
    "saved": datetime.datetime(2019, 10, 3, 12, 0, 0, 999999),
    "day": datetime.date(2019, 1, 2),
    "time": datetime.time(1, 2, 3),
    "name": "sac",
    "text": raw.decode("utf-8"),
    "raw": [raw, raw],
}
for protocol in (0, 1, 2):
    with open("protocol" + str(protocol) + ".pkl", "wb") as file:
        pickle.dump(obj, file, protocol)
