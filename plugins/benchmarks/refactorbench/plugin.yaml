apiVersion: 1
version: "1"
description: RefactorBench, 100 multi-file tasks on nine Python projects, each in three prompt modes.
benchmark:
  data:
    source:
      git: https://github.com/microsoft/RefactorBench
      ref: 2c936969a6738a54a4f4df9175339c6d201785ac
    include: [problems, scripts, tests]
    tree: eee535f5883085ad587a4c771f04fc6dba39d7ed
  prompt: |
    You are working in a checkout of the Python project {{.Repository}}, which is your current directory.

    {{.Instruction}}

    There is no network. The project's dependencies are installed, and you can run its tests with `
    {{- if eq .Repository "django"}}PYTHONPATH=. python tests/runtests.py LABEL
    {{- else if eq .Repository "ansible"}}PYTHONPATH=lib python -m pytest FILE
    {{- else if eq .Repository "flask" "requests"}}PYTHONPATH=src python -m pytest FILE
    {{- else}}python -m pytest FILE{{end}}`.
  # What running Scrapy's tests leaves behind.
  ignore: [_trial_temp*, dropin.cache, tests/keys/localhost.*]
  stages:
    - {metric: git_diff, capture: true}
    - {metric: events_metrics, capture: true}
    - {metric: workspace_changed}
    - {metric: python_tests}
    - {metric: pytest_suite}
  passed: python_tests
  performed: python_tests
  preserved: pytest_suite
  findings: findings.yaml

  # Each environment has the releases of the summer of 2024, when the projects were copied, and never the project itself.
  repositories:
    ansible:
      source: {data: repositories/ansible_refactor}
      tree: 0262a57f00d5c2651f1ce561a60a33a03a73743a
      environment:
        - name: ansible-env
          conda: [python=3.11.17, pip=26.2.1]
          pypi: [bcrypt==4.2.0, certifi==2024.8.30, cffi==1.17.1, charset-normalizer==3.3.2, cryptography==43.0.1,
            execnet==2.1.1, idna==3.8, iniconfig==2.0.0, jinja2==3.1.4, markupsafe==2.1.5, mock==5.1.0, packaging==24.1,
            passlib==1.7.4, pexpect==4.9.0, pluggy==1.5.0, ptyprocess==0.7.0, pycparser==2.22, pyspnego==0.11.1,
            pytest==8.3.3, pytest-mock==3.14.0, pytest-xdist==3.6.1, pywinrm==0.5.0, pyyaml==6.0.2, requests==2.32.3,
            requests-ntlm==1.3.0, resolvelib==1.0.1, urllib3==2.2.2, xmltodict==0.13.0]
      options:
        pytest_suite:
          # As under ansible-test, each test has a process of its own: many leave the loader changed.
          args: [test/units, -p, ansible_forked]
          pythonPath: [lib, test, test/lib/ansible_test/_util/target/pytest/plugins]
          loaders: [lib/ansible/modules/*, lib/ansible/plugins/*]
          testFiles: ["!lib/*"]
          select:
            files: [test/units/*test_*.py]
            exclude: [test/units/ansible_test/*]
            maxTests: 350
            slow: {test/units/cli/*: 3, test/units/galaxy/*: 3}
            smoke: [test/units/parsing/test_unquote.py]
          testTimeoutSeconds: 60

    celery:
      source: {data: repositories/celery_refactor}
      tree: 73da43ffdf90d2bcd145ddedeedd9b21ee6da772
      environment:
        - name: celery-env
          conda: [python=3.11.17, pip=26.2.1]
          pypi: [amqp==5.2.0, annotated-types==0.7.0, async-timeout==4.0.3, attrs==24.2.0, billiard==4.2.0,
            certifi==2024.8.30, cffi==1.17.1, click==8.1.7, click-didyoumean==0.3.1, click-plugins==1.1.1,
            click-repl==0.3.0, cryptography==43.0.1, dnspython==2.6.1, elastic-transport==8.15.0, elasticsearch==8.15.1,
            ephem==4.1.5, eventlet==0.36.1, gevent==24.2.1, greenlet==3.1.0, iniconfig==2.0.0, kombu==5.4.0,
            msgpack==1.1.0, packaging==24.1, pluggy==1.5.0, prompt-toolkit==3.0.47, pycparser==2.22, pydantic==2.9.1,
            pydantic-core==2.23.3, pymongo==4.8.0, pytest==8.3.2, pytest-click==1.1.0, pytest-subtests==0.13.1,
            python-dateutil==2.9.0.post0, python-memcached==1.62, pyyaml==6.0.2, redis==5.0.8, setuptools==74.1.2,
            six==1.16.0, sqlalchemy==2.0.34, tblib==3.0.0, typing-extensions==4.12.2, tzdata==2024.1, urllib3==2.2.2,
            vine==5.1.0, wcwidth==0.2.13, zope-event==5.0, zope-interface==7.0.3]
      options:
        pytest_suite:
          # The marker "celery" is registered only where the package is installed.
          args: [-o, addopts=]
          testFiles: [t/*]
          select:
            files: [t/unit/*test_*.py]
            maxTests: 1500
            slow: {test_stamping.py: 20, test_worker.py: 6, t/unit/security/test_serialization.py: 10}
            smoke: [t/unit/utils/test_text.py]
          testTimeoutSeconds: 60

    django:
      source: {data: repositories/django_refactor}
      tree: 7b1b0e79b0b834fcd07278cd2ff4b9b431d62130
      environment:
        - name: django-env
          conda: [python=3.11.17, pip=26.2.1]
          pypi: [aiosmtpd==1.4.6, argon2-cffi==23.1.0, argon2-cffi-bindings==21.2.0, asgiref==3.8.1, atpublic==5.0,
            attrs==24.2.0, bcrypt==4.2.0, cffi==1.17.1, docutils==0.21.2, jinja2==3.1.4, markupsafe==2.1.5,
            pillow==10.4.0, pycparser==2.22, pyyaml==6.0.2, sqlparse==0.5.1, tblib==3.0.0, tzdata==2024.1]
      options:
        pytest_suite:
          script: tests/runtests.py
          args: [--parallel=1, --noinput]
          importSetup: |
            import django.conf
            apps = "admin admindocs auth contenttypes flatpages humanize messages redirects sessions sitemaps sites staticfiles"
            django.conf.settings.configure(
                INSTALLED_APPS=["django.contrib." + app for app in apps.split()],
                DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
            )
            django.setup()
          loaders: [django/*/management/commands/*, django/*templatetags/*]
          testFiles: ["!django/*"]
          select:
            files: [tests/*/test*.py]
            exclude: [tests/gis_tests/*, tests/postgres_tests/*, tests/test_runner_apps/*]
            maxTests: 1500
            slow: {tests/admin_scripts/*: 15, tests/admin_views/*: 4}
            smoke: [tests/basic/tests.py]
          testTimeoutSeconds: 60

    fastapi:
      source: {data: repositories/fastapi_refactor}
      tree: 4f01fed18b96e8ccc58eea277cbc62b555365708
      environment:
        - name: fastapi-env
          conda: [python=3.11.17, pip=26.2.1]
          pypi: [aiosqlite==0.20.0, annotated-types==0.7.0, anyio==3.7.1, async-generator==1.10, attrs==24.2.0,
            bcrypt==4.2.0, blinker==1.8.2, certifi==2024.8.30, click==8.1.7, databases==0.6.2, dirty-equals==0.6.0,
            dnspython==2.6.1, email-validator==2.2.0, flask==2.3.3, greenlet==3.1.0, h11==0.14.0, httpcore==0.17.3,
            httpx==0.24.1, idna==3.8, iniconfig==2.0.0, itsdangerous==2.2.0, jinja2==3.1.4, markupsafe==2.1.5,
            orjson==3.10.7, outcome==1.3.0.post0, packaging==24.1, passlib==1.7.4, pluggy==1.5.0, pydantic==2.9.1,
            pydantic-core==2.23.3, pydantic-extra-types==2.9.0, pydantic-settings==2.5.0, pyjwt==2.8.0, pytest==7.4.4,
            python-dotenv==1.0.1, python-multipart==0.0.9, pytz==2024.1, pyyaml==6.0.2, sniffio==1.3.1,
            sortedcontainers==2.4.0, sqlalchemy==1.4.41, starlette==0.38.5, trio==0.21.0, typing-extensions==4.12.2,
            ujson==5.10.0, uvicorn==0.30.6, werkzeug==3.0.4]
      options:
        pytest_suite:
          args: [tests]
          testTimeoutSeconds: 30

    flask:
      source: {data: repositories/flask_refactor}
      tree: de994cef074da81622a34697e41994f63bf7fb45
      environment:
        - name: flask-env
          conda: [python=3.11.17, pip=26.2.1]
          pypi: [asgiref==3.8.1, blinker==1.8.2, click==8.1.7, greenlet==3.0.3, iniconfig==2.0.0, itsdangerous==2.2.0,
            jinja2==3.1.4, markupsafe==2.1.5, packaging==24.1, pluggy==1.5.0, pytest==8.2.2, python-dotenv==1.0.1,
            werkzeug==3.0.3]
      options:
        pytest_suite:
          timeoutSeconds: 120
          testTimeoutSeconds: 20

    requests:
      source: {data: repositories/requests_refactor}
      tree: 4cfbe189d30d1dedefd1d2c0851d6f53eaf94e58
      environment:
        - name: requests-env
          conda: [python=3.11.17, pip=26.2.1]
          pypi: [attrs==24.2.0, blinker==1.8.2, brotlicffi==1.1.0.0, certifi==2024.8.30, cffi==1.17.1,
            charset-normalizer==3.3.2, click==8.1.7, cryptography==43.0.1, decorator==5.1.1, flasgger==0.9.7.1,
            flask==3.0.3, greenlet==2.0.2, httpbin==0.10.2, idna==3.8, iniconfig==2.0.0, itsdangerous==2.2.0,
            jinja2==3.1.4, jsonschema==4.23.0, jsonschema-specifications==2023.12.1, markupsafe==2.1.5, mistune==3.0.2,
            packaging==24.1, pluggy==1.5.0, pycparser==2.22, pysocks==1.7.1, pytest==8.3.3, pytest-httpbin==2.0.0,
            pyyaml==6.0.2, referencing==0.35.1, rpds-py==0.20.0, six==1.16.0, trustme==1.1.0, urllib3==2.2.2,
            werkzeug==3.0.4]
      options:
        pytest_suite:
          testTimeoutSeconds: 30

    salt:
      source: {data: repositories/salt_refactor}
      tree: 76cfbfe22b1c1a03492c460b2304c4ba25755b84
      environment:
        - name: salt-env
          conda: [python=3.10.22, pip=26.2.1]
          pypi: [aiohappyeyeballs==2.4.0, aiohttp==3.10.5, aiosignal==1.3.1, async-timeout==4.0.3, attrs==24.2.0,
            boto==2.49.0, boto3==1.35.16, botocore==1.35.16, certifi==2024.8.30, cffi==1.17.1,
            charset-normalizer==3.3.2, croniter==3.0.3, cryptography==43.0.1, distlib==0.3.8, distro==1.9.0,
            exceptiongroup==1.2.2, filelock==3.16.0, flaky==3.8.1, frozenlist==1.4.1, idna==3.8,
            importlib-metadata==8.4.0, iniconfig==2.0.0, jinja2==3.1.4, jmespath==1.0.1, looseversion==1.3.0,
            lxml==5.3.0, markupsafe==2.1.5, mock==5.1.0, more-itertools==10.5.0, msgpack==1.1.0, multidict==6.1.0,
            packaging==24.1, platformdirs==4.3.2, pluggy==1.5.0, psutil==6.0.0, pycparser==2.22, pycryptodomex==3.20.0,
            pyfakefs==5.6.0, pyopenssl==24.2.1, pytest==8.3.3, pytest-custom-exit-code==0.3.0,
            pytest-helpers-namespace==2021.12.29, pytest-httpserver==1.1.0, pytest-salt-factories==1.0.1,
            pytest-shell-utilities==1.9.3, pytest-skip-markers==1.5.2, pytest-subtests==0.13.1,
            pytest-system-statistics==1.0.2, pytest-timeout==2.3.1, python-dateutil==2.9.0.post0, python-gnupg==0.5.2,
            pytz==2024.1, pyyaml==6.0.2, pyzmq==26.2.0, requests==2.32.3, rpm-vercmp==0.1.2, s3transfer==0.10.2,
            setuptools==74.1.2, six==1.16.0, tomli==2.0.1, tornado==6.4.1, trustme==1.1.0, typing-extensions==4.12.2,
            urllib3==2.2.2, virtualenv==20.26.4, werkzeug==3.0.4, xmldiff==2.7.0, yarl==1.11.1, zipp==3.20.1]
      options:
        pytest_suite:
          args: [tests/pytests/unit, tests/unit]
          loaders: [salt/modules/*, salt/states/*, salt/runners/*, salt/utils/*, salt/wheel/*]
          testFiles: ["!salt/*"]
          select:
            files: [tests/pytests/unit/*test_*.py, tests/unit/*test_*.py]
            # Salt uses one back end for cryptography. M2Crypto would switch off the tests of the one that is installed.
            exclude: [test_crypt_m2crypto.py]
            maxTests: 600
            smoke: [tests/pytests/unit/utils/test_data.py]
          testTimeoutSeconds: 30

    scrapy:
      source: {data: repositories/scrapy_refactor}
      tree: 07683c92b015a6bbfa475c56a96fcfceef6f2433
      environment:
        - name: scrapy-env
          conda: [python=3.11.17, pip=26.2.1]
          pypi: [attrs==24.2.0, automat==24.8.1, brotli==1.1.0, certifi==2024.8.30, cffi==1.17.1,
            charset-normalizer==3.3.2, constantly==23.10.4, cryptography==43.0.1, cssselect==1.2.0, defusedxml==0.7.1,
            filelock==3.16.0, h2==4.1.0, hpack==4.0.0, hyperframe==6.0.1, hyperlink==21.0.0, idna==3.8,
            incremental==24.7.2, iniconfig==2.0.0, itemadapter==0.9.0, itemloaders==1.3.1, jmespath==1.0.1, lxml==5.3.0,
            packaging==24.1, parsel==1.9.1, pexpect==4.9.0, pillow==10.4.0, pluggy==1.5.0, priority==1.3.0,
            protego==0.3.1, ptyprocess==0.7.0, pyasn1==0.6.1, pyasn1-modules==0.4.1, pycparser==2.22,
            pydispatcher==2.0.7, pyftpdlib==2.0.0, pygments==2.18.0, pyopenssl==24.2.1, pytest==8.3.3, queuelib==1.7.0,
            requests==2.32.3, requests-file==2.1.0, service-identity==24.1.0, setuptools==74.1.2, testfixtures==8.3.0,
            tldextract==5.1.2, twisted==24.7.0, typing-extensions==4.12.2, urllib3==2.2.2, w3lib==2.2.1,
            zope-interface==7.0.3, zstandard==0.23.0]
      options:
        pytest_suite:
          args: [tests]
          testFiles: ["!scrapy/*"]
          select:
            files: [tests/test_*.py, tests/test_*/__init__.py]
            exclude: [tests/test_*/*/*]
            maxTests: 900
            slow: {test_command*: 20, test_crawl.py: 10, test_crawler.py: 15, test_feedexport.py: 10, test_downloader_handlers*: 4}
            smoke: [tests/test_utils_url.py]
          testTimeoutSeconds: 60

    tornado:
      source: {data: repositories/tornado_refactor}
      tree: dcfdc67b41f6f2a55922182ba443179c68bde907
      environment:
        - name: tornado-env
          conda: [python=3.11.17, pip=26.2.1]
          pypi: [iniconfig==2.0.0, packaging==24.1, pluggy==1.5.0, pytest==8.3.3]
      options:
        pytest_suite:
          args: [tornado/test, -o, python_files=*_test.py]
          testFiles: [tornado/test/*]
          testTimeoutSeconds: 30
