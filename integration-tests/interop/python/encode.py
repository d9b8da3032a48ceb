"""Prints a mutation, given as JSON, in hexadecimal. By its defaults, Confluent's serializer registers the schema."""

import json
import sys
from pathlib import Path

from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

registry, topic, schema_file, mutation = sys.argv[1:]
serialize = AvroSerializer(SchemaRegistryClient({"url": registry}), Path(schema_file).read_text())
print(serialize(json.loads(mutation), SerializationContext(topic, MessageField.VALUE)).hex())
