"""Lets Actors, or whole atespaces, reach a host over HTTP until this program is interrupted."""

import argparse
import signal
import time
import uuid
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, timezone

from confluent_kafka import KafkaException, Producer
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext


class Publisher:
    def __init__(self, bootstrap, registry, prefix):
        self.prefix = prefix
        self.producer = Producer({
            "bootstrap.servers": bootstrap,
            # librdkafka's default hashes keys differently from Sluice.
            "partitioner": "murmur2_random",
            # Implies acks=all, and keeps the order of one Actor's mutations through retries.
            "enable.idempotence": True,
            "delivery.timeout.ms": 45_000,
        })
        self.serialize = AvroSerializer(SchemaRegistryClient({"url": registry}), conf={
            # Write by the schema that `sluice topics` registered.
            "auto.register.schemas": False,
            "use.latest.version": True,
            # Otherwise a misspelt field is dropped in silence, and the rule may allow more than was meant.
            "validate.strict.allow.default": True,
        })

    def publish(self, log, key, mutation):
        """Returns once Kafka has the mutation. If it raises, publish again: a duplicate changes nothing."""
        topic = f"{self.prefix}.{log}"
        provenance = {"source": "python-example", "time": datetime.now(timezone.utc)}
        value = self.serialize(mutation | {"provenance": provenance}, SerializationContext(topic, MessageField.VALUE))
        errors = []
        self.producer.produce(topic, value, key.encode(), on_delivery=lambda error, _: errors.append(error))
        self.producer.flush()
        if errors[0]:
            raise KafkaException(errors[0])


def new_identity():
    """A real source stores this with each Actor and document, beside a version that it raises on every change."""
    return {"uid": str(uuid.uuid4()), "created_at": datetime.now(timezone.utc)}


@contextmanager
def running_actor(publisher, key, rules):
    """Creates a running Actor with one document, and suspends it afterwards."""
    atespace, name = key.split("/")
    actor = {"atespace": atespace, "name": name} | new_identity()
    document = {"name": "default"} | new_identity()
    try:
        publisher.publish("actor-mutations", key, actor | {
            "lifecycle": {"version": 1, "state": "RUNNING"},
            "documents": [document | {"version": 1, "rules": rules}],
        })
        print(f"{key} is running with UID {actor['uid']}")
        yield
    finally:
        publisher.publish("actor-mutations", key, actor | {"lifecycle": {"version": 2, "state": "SUSPENDED"}})


@contextmanager
def shared_document(publisher, atespace, rules):
    """Gives every Actor of an atespace one more document, and deletes it afterwards."""
    document = {"name": "python-example"} | new_identity()

    def publish(change):
        publisher.publish("policy-mutations", atespace, {"atespace": atespace, "documents": [document | change]})

    try:
        publish({"version": 1, "rules": rules})
        print(f"{atespace} shares the document {document['name']}")
        yield
    finally:
        publish({"version": 2, "deleted": True})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bootstrap", required=True, metavar="HOST:PORT")
    parser.add_argument("--registry", required=True, metavar="URL")
    parser.add_argument("--prefix", default="sluice")
    parser.add_argument("--host", default="example.com")
    parser.add_argument("--port", type=int, default=80)
    parser.add_argument("targets", nargs="+", metavar="ATESPACE[/NAME]")
    args = parser.parse_args()

    publisher = Publisher(args.bootstrap, args.registry, args.prefix)
    rules = [{"http": {"hostnames": [args.host], "ports": {"numbers": [args.port]}}}]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as grants, suppress(KeyboardInterrupt):
        for target in args.targets:
            grant = running_actor if "/" in target else shared_document
            grants.enter_context(grant(publisher, target, rules))
        print("Press Ctrl-C to revoke.", flush=True)
        while True:
            time.sleep(1)
    print("Revoked.")


if __name__ == "__main__":
    main()
