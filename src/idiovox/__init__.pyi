from .errors import InputError as InputError
from .recording import Recording as Recording
