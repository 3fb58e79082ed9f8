from replyqa.delivery.models.connections import Channel, Connection, Destination, Route
from replyqa.delivery.models.outgoing import Attempt, Delivery, Notice, Sendable

__all__ = ["Attempt", "Channel", "Connection", "Delivery", "Destination", "Notice", "Route", "Sendable"]
