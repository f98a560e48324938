name: sotto
services:
  sotto:
    build: ../..
    restart: unless-stopped
    stop_grace_period: 2m
    ports: ["127.0.0.1:8080:8080"]
    env_file: [{ path: sotto.env, required: false }]
    environment:
      # A proxy on the host arrives from the network's gateway.
      SOTTO_TRUSTED_PROXIES: 172.29.80.1
      SOTTO_DATABASE_URL: postgres://sotto:${DATABASE_PASSWORD:?}@postgres/sotto?sslmode=disable
      SOTTO_METRICS_TOKEN: ${METRICS_TOKEN:?}
    volumes: ["sotto:/data"]
    depends_on:
      postgres: { condition: service_healthy }
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: sotto
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?}
    healthcheck: { test: pg_isready -h localhost -U sotto, interval: 2s, retries: 30 }
    volumes: ["postgres:/var/lib/postgresql/data"]
  prometheus:
    image: prom/prometheus
    restart: unless-stopped
    secrets: [metrics_token]
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../../dashboards/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
  grafana:
    image: grafana/grafana
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?}
    configs:
      - { source: datasource, target: /etc/grafana/provisioning/datasources/sotto.yml }
      - { source: dashboards, target: /etc/grafana/provisioning/dashboards/sotto.yml }
    volumes:
      - ../../dashboards/grafana.json:/dashboards/sotto.json:ro
      - grafana:/var/lib/grafana
secrets:
  metrics_token: { environment: METRICS_TOKEN }
configs:
  datasource:
    content: "{ apiVersion: 1, datasources: [{ name: Prometheus, type: prometheus, url: 'http://prometheus:9090', isDefault: true }] }"
  dashboards:
    content: "{ apiVersion: 1, providers: [{ name: Sotto, options: { path: /dashboards } }] }"
volumes: { sotto: {}, postgres: {}, prometheus: {}, grafana: {} }
networks:
  default:
    ipam: { config: [{ subnet: 172.29.80.0/24, gateway: 172.29.80.1 }] }
