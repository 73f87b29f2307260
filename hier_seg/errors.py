"""Errors that users can mend. Each message is one line that names the cause and the cure."""


class HierSegError(Exception):
    """Base of every error that the command line and the nodes report without a traceback."""


class InputError(HierSegError):
    """An image, calibration, folder or bag cannot be used."""


class ModelError(HierSegError):
    """A backbone, trained model or taught-object file is missing or corrupt."""


class HierarchyError(HierSegError):
    """A label hierarchy is malformed."""


class UnknownLabelError(HierSegError):
    """A name is neither a label nor an alias."""
