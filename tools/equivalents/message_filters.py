"""The calls of message_filters that the nodes make, for the wheel environment only."""

from functools import partial

from hier_seg.datasets.messages import stamp_of


class SimpleFilter:
    def __init__(self):
        self._callbacks = []

    def registerCallback(self, callback):
        self._callbacks.append(callback)

    def signalMessage(self, *messages):
        for callback in self._callbacks:
            callback(*messages)


class ApproximateTimeSynchronizer(SimpleFilter):
    """Signals a message together with the other inputs' nearest, as soon as all lie within `slop`."""

    def __init__(self, fs, queue_size, slop):
        super().__init__()
        self._queues = [{} for _ in fs]
        self._queue_size, self._slop = queue_size, slop
        for source, queue in zip(fs, self._queues, strict=True):
            source.registerCallback(partial(self._add, queue))

    def _add(self, own, message):
        stamp = stamp_of(message)
        own[stamp] = message
        if len(own) > self._queue_size:
            del own[min(own)]
        if all(self._queues):
            nearest = [min(queue, key=lambda other: abs(other - stamp)) for queue in self._queues]
            if max(nearest) - min(nearest) < self._slop:
                self.signalMessage(*map(dict.pop, self._queues, nearest))
