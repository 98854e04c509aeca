"""A change of Route 53's records is PENDING until the name server gives the new answers."""

import re

# moto gives every change this id, and calls it INSYNC at once.
MOTO_ID = "C2682N5HXP0BZ4"


class Propagation:
    """A change's id holds its place among the account's writes."""

    def __init__(self):
        # How many writes the name server has taken in. Without a daemon there is none to wait for.
        self.served = float("inf")

    def mark(self, call, response, writes_before):
        if call.operation == "ChangeResourceRecordSets":
            text = response.get_data(as_text=True).replace(MOTO_ID, f"CWRITE{writes_before + 1}")
            response.set_data(text.replace("INSYNC", "PENDING"))
        elif call.operation == "GetChange":
            write = re.search(r"/CWRITE(\d+)/?$", call.request.path)
            if write and int(write[1]) > self.served:
                response.set_data(response.get_data(as_text=True).replace("INSYNC", "PENDING"))
