"""A gRPC client that learns a service from the server, as grpcurl does."""

from collections.abc import Iterator
from typing import Any

import grpc
from google.protobuf import descriptor_pool, empty_pb2, json_format, message_factory
from google.protobuf.unknown_fields import UnknownFieldSet

from .api import Object

_REFLECTION = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
# Fields of its messages.
_SYMBOL, _FILES, _FILE = 4, 4, 1


def _fields(message: bytes, number: int) -> list[bytes]:
    return [field.data for field in UnknownFieldSet(empty_pb2.Empty.FromString(message))
            if field.field_number == number]


def connect(address: str, authority: str, server_name: str, *key_and_certificate: str) -> Any:
    credentials = grpc.ssl_channel_credentials(*map(str.encode, (authority, *key_and_certificate)))
    return grpc.secure_channel(address, credentials, [
        ("grpc.ssl_target_name_override", server_name), ("grpc.enable_http_proxy", 0)])


class ReflectedService:
    def __init__(self, address: str, authority: str, server_name: str, service: str) -> None:
        self._channel = connect(address, authority, server_name)
        asked = bytes([_SYMBOL << 3 | 2, len(service)]) + service.encode()
        (answer,) = self._channel.stream_stream(_REFLECTION)(iter([asked]), timeout=30)
        pool = descriptor_pool.DescriptorPool()
        for file in reversed(_fields(_fields(answer, _FILES)[0], _FILE)):
            pool.AddSerializedFile(file)
        self._service = pool.FindServiceByName(service)
        self._class_of: Any = message_factory.MessageFactory(pool).GetPrototype

    def request_type(self, name: str) -> Any:
        return self._class_of(self._service.methods_by_name[name].input_type)

    def stream(self, name: str, request: Object, token: str) -> Iterator[Object]:
        method = self._service.methods_by_name[name]
        sent = json_format.ParseDict(request, self.request_type(name)())
        replies = self._channel.unary_stream(f"/{self._service.full_name}/{name}")(
            sent.SerializeToString(), timeout=60, metadata=[("authorization", f"Bearer {token}")])
        for reply in replies:
            yield json_format.MessageToDict(self._class_of(method.output_type).FromString(reply))

    def call(self, name: str, request: Object, token: str) -> Object:
        (reply,) = self.stream(name, request, token)
        return reply

    def close(self) -> None:
        self._channel.close()
