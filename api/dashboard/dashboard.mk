DASHBOARD := api/dashboard
DASHBOARD_NPM = $(DEVTOOL) npm --prefix $(DASHBOARD) --loglevel error
DASHBOARD_MODULES := $(DASHBOARD)/node_modules/.package-lock.json
# With the folders, so that a deleted file counts as a change.
DASHBOARD_SOURCE := $(shell find $(DASHBOARD)/src $(DASHBOARD)/public -not -name '*.gen.ts') \
	$(addprefix $(DASHBOARD)/,index.html package.json tsconfig.json vite.config.ts) openapi/openapi.json

.PHONY: dashboard lint-dashboard

dashboard: $(DASHBOARD)/built/app/index.html

lint-dashboard: $(DASHBOARD_MODULES)
	$(DASHBOARD_NPM) run lint

$(DASHBOARD)/built/app/index.html: $(DASHBOARD_MODULES) $(DASHBOARD_SOURCE)
	$(DASHBOARD_NPM) run build

$(DASHBOARD_MODULES): $(DASHBOARD)/package-lock.json
	$(DASHBOARD_NPM) ci --include=dev
