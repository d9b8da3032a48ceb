# Envoy as a tunnel gateway, with fixed origins, no access log and no statistics. Port 8443 checks only that the
# certificate is an Actor's. Port 8444 also asks an authorization server about each CONNECT.
admin:
  address:
    socket_address: {address: 127.0.0.1, port_value: 9901}
stats_config:
  stats_matcher:
    inclusion_list:
      patterns: [{exact: listener_manager.workers_started}]
static_resources:
  listeners:
    - address:
        socket_address: {address: 0.0.0.0, port_value: 8443}
      filter_chains:
        - transport_socket: &actors
            name: tls
            typed_config:
              "@type": type.googleapis.com/envoy.extensions.transport_sockets.tls.v3.DownstreamTlsContext
              require_client_certificate: true
              disable_stateless_session_resumption: true
              disable_stateful_session_resumption: true
              common_tls_context:
                alpn_protocols: [h2, http/1.1]
                tls_params: {tls_minimum_protocol_version: TLSv1_3}
                tls_certificates:
                  - certificate_chain: {filename: /etc/envoy/credential-bundle.pem}
                    private_key: {filename: /etc/envoy/credential-bundle.pem}
                validation_context:
                  trusted_ca: {filename: /etc/envoy/trust-bundle.pem}
                  match_typed_subject_alt_names:
                    - san_type: URI
                      matcher: {prefix: "spiffe://substrate-actor.local/worker-for-actor/"}
          filters:
            - name: http
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: plain
                generate_request_id: false
                route_config: &routes
                  virtual_hosts:
                    - name: cleartext
                      domains: ["CLEARTEXT_TARGET"]
                      routes:
                        - match: {connect_matcher: {}}
                          route:
                            cluster: cleartext
                            timeout: 0s
                            upgrade_configs: [{upgrade_type: CONNECT, connect_config: {}}]
                    - name: tls
                      domains: ["TLS_TARGET"]
                      routes:
                        - match: {connect_matcher: {}}
                          route:
                            cluster: tls
                            timeout: 0s
                            upgrade_configs: [{upgrade_type: CONNECT, connect_config: {}}]
                http_filters:
                  - &router
                    name: router
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
                      dynamic_stats: false
                      suppress_envoy_headers: true
    - address:
        socket_address: {address: 0.0.0.0, port_value: 8444}
      filter_chains:
        - transport_socket: *actors
          filters:
            - name: http
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: authorized
                generate_request_id: false
                route_config: *routes
                http_filters:
                  - name: ext_authz
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.ext_authz.v3.ExtAuthz
                      grpc_service:
                        envoy_grpc: {cluster_name: authorizer}
                        timeout: 5s
                  - *router
  clusters:
    - name: cleartext
      circuit_breakers: &unlimited
        thresholds: [{max_connections: 20000, max_pending_requests: 20000, max_requests: 20000}]
      load_assignment:
        cluster_name: cleartext
        endpoints:
          - lb_endpoints:
              - endpoint:
                  address:
                    socket_address: {address: 127.0.0.1, port_value: CLEARTEXT_PORT}
    - name: tls
      circuit_breakers: *unlimited
      load_assignment:
        cluster_name: tls
        endpoints:
          - lb_endpoints:
              - endpoint:
                  address:
                    socket_address: {address: 127.0.0.1, port_value: TLS_PORT}
    - name: authorizer
      typed_extension_protocol_options:
        envoy.extensions.upstreams.http.v3.HttpProtocolOptions:
          "@type": type.googleapis.com/envoy.extensions.upstreams.http.v3.HttpProtocolOptions
          explicit_http_config: {http2_protocol_options: {}}
      load_assignment:
        cluster_name: authorizer
        endpoints:
          - lb_endpoints:
              - endpoint:
                  address:
                    socket_address: {address: 127.0.0.1, port_value: 50051}
