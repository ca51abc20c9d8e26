test:
	pytest -q --doctest-modules --ignore check_tax.py --junitxml=$(ASSAY_REPORT)
