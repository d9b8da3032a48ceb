"""Prints each record of a topic as a line of JSON, with its value as Confluent's deserializer reads it."""

import json
import sys

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, TopicPartition
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.serialization import MessageField, SerializationContext

bootstrap, registry, topic = sys.argv[1:]
deserialize = AvroDeserializer(SchemaRegistryClient({"url": registry}))
consumer = Consumer({
    "bootstrap.servers": bootstrap,
    "group.id": "read-log",
    "enable.auto.commit": False,
    "enable.partition.eof": True,
    "isolation.level": "read_committed",
})
unread = set(consumer.list_topics(topic, timeout=30).topics[topic].partitions)
consumer.assign([TopicPartition(topic, partition, OFFSET_BEGINNING) for partition in unread])
while unread:
    record = consumer.poll(30)
    if record is None:
        sys.exit(f"partitions {unread} did not end")
    if record.error():
        if record.error().code() != KafkaError._PARTITION_EOF:
            raise KafkaException(record.error())
        unread.discard(record.partition())
        continue
    key = record.key().decode()
    control = key.startswith("~")
    value = None if control else deserialize(record.value(), SerializationContext(topic, MessageField.VALUE))
    print(json.dumps({"partition": record.partition(), "key": key, "value": value}, default=lambda t: t.isoformat()))
consumer.close()
