"""shop.proto by Google's gRPC, with the older version of reflection. Usage: grpc_shop.py PORT TLS_PORT CERT KEY"""

import concurrent.futures
import itertools
import pathlib
import subprocess
import sys
import time

import grpc

protos = pathlib.Path(__file__).parent / "protos"
generated = pathlib.Path(sys.argv[3]).parent
subprocess.run(["protoc", f"-I{protos}", "-I/usr/share/grpc-proto/grpc/reflection/v1alpha", f"--python_out={generated}",
                "shop/v1/shop.proto", "shop/v1/item.proto", "reflection.proto"], check=True)
sys.path.insert(0, str(generated))

import reflection_pb2
from shop.v1 import item_pb2, shop_pb2

Item, Query, Tally = item_pb2.Item, shop_pb2.Query, shop_pb2.Tally
calls = []


def item_for(query, context):
    time.sleep(query.wait_s)
    metadata = dict(context.invocation_metadata())
    return Item(item_id=query.item_id, title=metadata.get("x-title", "x" * query.title_bytes),
                tags=[f"deadline {round(context.time_remaining() / 100)}"])


def end(query, context):
    calls.append(query)
    context.set_trailing_metadata([("x-cost", "7")])
    if query.fail:
        context.abort(next(code for code in grpc.StatusCode if code.value[0] == query.fail), "100% full")


def get(query, context):
    end(query, context)
    return item_for(query, context)


def list_items(query, context):
    for _ in range(query.count) if query.count >= 0 else itertools.count():
        yield item_for(query, context)
    end(query, context)


def reflect(requests, context):
    pool = shop_pb2.DESCRIPTOR.pool
    for request in requests:
        response = reflection_pb2.ServerReflectionResponse()
        try:
            if request.HasField("list_services"):
                response.list_services_response.service.add(name="shop.v1.Shop")
            else:
                file = (pool.FindFileByName(request.file_by_filename) if request.file_by_filename
                        else pool.FindFileContainingSymbol(request.file_containing_symbol))
                response.file_descriptor_response.file_descriptor_proto.append(file.serialized_pb)
        except KeyError:
            response.error_response.error_code = 5
        yield response


def handler(kind, function, takes):
    return getattr(grpc, f"{kind}_rpc_method_handler")(function, takes.FromString, lambda reply: reply.SerializeToString())


server = grpc.server(concurrent.futures.ThreadPoolExecutor(8), [
    grpc.method_handlers_generic_handler("shop.v1.Shop", {
        "Get": handler("unary_unary", get, Query),
        "List": handler("unary_stream", list_items, Query),
        "Add": handler("stream_unary", lambda items, _: Tally(total=sum(item.in_baskets for item in items)), Item),
        "Echo": handler("stream_stream", lambda items, _: items, Item),
        "Count": handler("unary_unary", lambda *_: Tally(total=len(calls)), Query)}),
    grpc.method_handlers_generic_handler("grpc.reflection.v1alpha.ServerReflection", {
        "ServerReflectionInfo": handler("stream_stream", reflect, reflection_pb2.ServerReflectionRequest)})])
server.add_secure_port(f"127.0.0.1:{sys.argv[2]}", grpc.ssl_server_credentials(
    [(pathlib.Path(sys.argv[4]).read_bytes(), pathlib.Path(sys.argv[3]).read_bytes())]))
server.add_insecure_port(f"127.0.0.1:{sys.argv[1]}")
server.start()
server.wait_for_termination()
