"""The logger to which the library says all that it has to say."""

import logging

log = logging.getLogger("phrasespace")
