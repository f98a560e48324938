rule_files: [alerts.yml]
scrape_configs:
  - job_name: sotto
    scrape_interval: 15s
    authorization: { credentials_file: /run/secrets/metrics_token }
    static_configs: [{ targets: ["sotto:8080"] }]
