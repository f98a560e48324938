groups:
  - name: sotto
    rules:
      - alert: SottoDown
        expr: up{job="sotto"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "A gateway does not answer. Platforms retry for a while, and web chat is down."
      - alert: SottoChannelUnhealthy
        expr: max(sotto_channels_unhealthy) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "A channel can't send or receive. Its page in the console says why."
      - alert: SottoManyFallbacks
        expr: sum(rate(sotto_turns_total{outcome="fallback"}[15m])) / sum(rate(sotto_turns_total[15m])) > 0.1
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "More than a tenth of turns end in the fallback reply. Their receipts say why."
      - alert: SottoModelFailing
        expr: sum(rate(sotto_model_calls_total{result="failed"}[10m])) / sum(rate(sotto_model_calls_total[10m])) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "More than a quarter of model calls fail. Test the providers in the console."
      - alert: SottoSlowReplies
        expr: histogram_quantile(0.95, sum by (le) (rate(sotto_turn_seconds_bucket[15m]))) > 30
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "One reply in twenty takes more than 30 seconds."
      - alert: SottoRepliesUndelivered
        expr: sum by (kind) (increase(sotto_sends_total{result=~"refused|outcome_unknown"}[15m])) > 5
        for: 0m
        labels: { severity: warning }
        annotations:
          summary: "Replies on {{ $labels.kind }} are refused, or get no answer."
      - alert: SottoMonthlyCapMet
        expr: sum(increase(sotto_limits_met_total{limit="monthly_cap"}[15m])) > 0
        for: 0m
        labels: { severity: warning }
        annotations:
          summary: "A workspace has met its monthly cap, and its customers wait for people."
