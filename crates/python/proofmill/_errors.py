"""The exceptions. No message shows a witness value."""


class Error(Exception):
    """The base of all of proofmill's exceptions."""


class FileError(Error):
    """A file, or contents given in its place, cannot be read, used or written."""


class InputError(Error, ValueError):
    """An argument cannot be used."""


class ShapeError(InputError):
    """An array has the wrong type, shape or length."""


class RangeError(InputError):
    """A number is outside its field, or does not fit its limbs."""


class PointError(InputError):
    """A base is not a point of its group."""


class MismatchError(InputError):
    """A witness or proof has another length or curve than the key."""


class WitnessError(Error):
    """The circuit does not accept these values."""


class InvalidProofError(Error):
    """The proof is not valid for this key and these public signals."""


class DeviceError(Error):
    """The device is absent, lacks its software or has failed."""


class DeviceMemoryError(DeviceError):
    """The job does not fit the device or its memory budget."""


class ClusterError(Error):
    """Ray cannot be reached, lacks the resources, or has lost a worker for good."""
