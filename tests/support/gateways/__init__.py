"""Simulators of the card gateways, written from their public documents.

In this process, the `gateway` fixture (each in turn), `moyasar` or `stripe` starts one and
switches it on in the shop. For a `live` shop, ask for `live_moyasar` or `live_stripe` before
serving, and enter its `secret_key` and `webhook_secret` in the back office, or call
`paying.switch_on`.
"""
