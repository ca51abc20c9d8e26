.PHONY: dashboard lint-dashboard

dashboard:

lint-dashboard:
