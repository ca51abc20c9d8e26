package explain

import (
	"maps"
	"slices"
	"strings"

	"assay/plugins/lazy"
)

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func words(text string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(text) {
		set[word] = true
	}
	return set
}

// isQuiet reports whether a dotted name is in one of the quietModules.
func isQuiet(foreign string) bool {
	top, _, _ := strings.Cut(foreign, ".")
	return quietModules[top]
}

var (
	// builtins has those of any Python 3, on any system.
	builtins = words(`abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod
		compile complex copyright credits delattr dict dir divmod enumerate eval exec exit filter float format
		frozenset getattr globals hasattr hash help hex id input int isinstance issubclass iter len license list
		locals map max memoryview min next object oct open ord pow print property quit range repr reversed round set
		setattr slice sorted staticmethod str sum super tuple type vars zip __import__ __debug__ Ellipsis
		NotImplemented ArithmeticError AssertionError AttributeError BaseException BaseExceptionGroup
		BlockingIOError BrokenPipeError BufferError BytesWarning ChildProcessError ConnectionAbortedError
		ConnectionError ConnectionRefusedError ConnectionResetError DeprecationWarning EOFError EncodingWarning
		EnvironmentError Exception ExceptionGroup FileExistsError FileNotFoundError FloatingPointError FutureWarning
		GeneratorExit IOError ImportError ImportWarning IndentationError IndexError InterruptedError
		IsADirectoryError KeyError KeyboardInterrupt LookupError MemoryError ModuleNotFoundError NameError
		NotADirectoryError NotImplementedError OSError OverflowError PendingDeprecationWarning PermissionError
		ProcessLookupError PythonFinalizationError RecursionError ReferenceError ResourceWarning RuntimeError
		RuntimeWarning StopAsyncIteration StopIteration SyntaxError SyntaxWarning SystemError SystemExit TabError
		TimeoutError TypeError UnboundLocalError UnicodeDecodeError UnicodeEncodeError UnicodeError
		UnicodeTranslateError UnicodeWarning UserWarning ValueError Warning WindowsError ZeroDivisionError`)

	// commonMethods are those of Python's own types, which an object of unknown class may well be.
	commonMethods = words(
		`add append args clear close copy count decode discard encode endswith extend find flush format
		get group index insert items join keys lower match name open pop popitem put read readline remove replace
		reverse run search seek send setdefault sort split start startswith strip update upper value values wait write`)

	// plainDecorators change nothing but what they decorate.
	plainDecorators = words(
		`staticmethod classmethod property setter getter deleter cached_property lru_cache cache wraps
		contextmanager asynccontextmanager dataclass abstractmethod final override total_ordering no_type_check
		runtime_checkable unique`)

	// plainCalls only make a value.
	plainCalls = words(`builtins.dict builtins.list builtins.set builtins.frozenset builtins.tuple builtins.object
		builtins.property builtins.staticmethod builtins.classmethod builtins.len builtins.range builtins.float
		re.compile collections.namedtuple collections.OrderedDict collections.defaultdict collections.deque
		dataclasses.field datetime.timedelta enum.auto functools.partial operator.attrgetter operator.itemgetter
		threading.Lock threading.RLock typing.TypeVar typing.NewType typing.ParamSpec typing.NamedTuple
		typing_extensions.TypeVar typing_extensions.ParamSpec builtins.abs builtins.bool builtins.bytes builtins.chr
		builtins.dir builtins.enumerate builtins.getattr builtins.hasattr builtins.int builtins.isinstance
		builtins.issubclass builtins.max builtins.min builtins.ord builtins.reversed builtins.sorted builtins.str
		builtins.str.maketrans builtins.bytes.maketrans builtins.sum builtins.type builtins.vars builtins.zip
		collections.Counter contextvars.ContextVar datetime.date datetime.datetime decimal.Decimal fractions.Fraction
		importlib.metadata.version math.log math.sqrt operator.methodcaller os.environ.get os.getenv os.path.abspath
		os.path.dirname os.path.join pathlib.Path platform.python_implementation platform.system re.escape
		struct.Struct struct.calcsize textwrap.dedent threading.local types.MappingProxyType types.SimpleNamespace
		typing.TypedDict typing.TypeVarTuple typing.cast weakref.WeakKeyDictionary weakref.WeakSet
		weakref.WeakValueDictionary`)

	// processState reads what a statement may have changed, other than a variable.
	processState = words(`os.environ os.getenv os.path.abspath sys.argv sys.modules sys.path sys.stderr sys.stdout
		builtins.dir builtins.getattr builtins.hasattr builtins.vars`)

	// alwaysThere are imports that work on any system, and neverThere those that need Python 2.
	// A star stands for a module and all its names.
	alwaysThere = words(`abc.ABC asyncio collections.ChainMap collections.Counter collections.OrderedDict
		collections.UserDict collections.abc.* configparser.* contextlib.ExitStack contextlib.asynccontextmanager
		contextlib.nullcontext contextlib.suppress contextvars.* copyreg dataclasses dataclasses.dataclass
		datetime.timezone enum enum.Enum enum.IntEnum functools.cache functools.cached_property functools.lru_cache
		functools.reduce functools.singledispatch functools.total_ordering html.* html.entities.* html.parser.*
		http.client.* http.cookiejar.* http.cookies.* importlib importlib.import_module importlib.metadata
		importlib.metadata.PackageNotFoundError importlib.metadata.version importlib.reload inspect.getfullargspec
		inspect.iscoroutinefunction inspect.signature io.BytesIO io.StringIO ipaddress itertools.accumulate
		itertools.filterfalse itertools.zip_longest json.* logging.NullHandler math.comb math.gcd math.isfinite
		math.prod os.PathLike os.fspath pathlib pathlib.Path pathlib.PurePath pickle queue.* reprlib.* secrets
		shlex.quote shutil.which sys.intern threading threading.Lock threading.RLock threading.get_ident
		_thread _thread.get_ident
		time.monotonic time.perf_counter types.MappingProxyType typing typing.Annotated typing.Final typing.Literal
		typing.Protocol typing.TypedDict typing.final typing.get_args typing.get_origin typing.runtime_checkable
		unittest.mock urllib.error.* urllib.parse.* urllib.request.*`)
	// unsteady are the names under a star of alwaysThere that some Python 3 lacks.
	unsteady = words(`collections.abc.Buffer collections.abc.ByteString configparser.LegacyInterpolation
		configparser.SafeConfigParser html.parser.HTMLParseError queue.ShutDown urllib.request.FancyURLopener
		urllib.request.URLopener`)
	neverThere = words(`__builtin__.* ConfigParser.* Cookie.* HTMLParser.* Queue.* StringIO.* UserDict.* cPickle.*
		cStringIO.* cookielib.* copy_reg.* htmlentitydefs.* httplib.* thread.* urllib2.* urlparse.* itertools.ifilter
		itertools.ifilterfalse itertools.imap itertools.izip itertools.izip_longest urllib.quote urllib.quote_plus
		urllib.unquote urllib.urlencode builtins.basestring builtins.long builtins.raw_input builtins.unichr
		builtins.unicode builtins.xrange`)

	// obsoleteMethods are called by Python 2 only, but for __ne__, which Python 3 derives.
	obsoleteMethods = words(`__cmp__ __coerce__ __delslice__ __div__ __getslice__ __idiv__ __long__ __metaclass__
		__ne__ __nonzero__ __rdiv__ __setslice__ __unicode__`)

	// synonyms lead to the usual name of the same object.
	synonyms = map[string]string{
		"builtins.EnvironmentError": "builtins.OSError", "builtins.IOError": "builtins.OSError",
		"os.error": "builtins.OSError", "select.error": "builtins.OSError", "socket.error": "builtins.OSError",
		"io.open": "builtins.open", "typing.Text": "builtins.str", "six.text_type": "builtins.str",
		"six.binary_type": "builtins.bytes", "six.unichr": "builtins.chr", "six.moves.filter": "builtins.filter",
		"six.moves.map": "builtins.map", "six.moves.range": "builtins.range", "six.moves.zip": "builtins.zip",
		"re.I": "re.IGNORECASE", "re.M": "re.MULTILINE", "re.S": "re.DOTALL", "re.X": "re.VERBOSE",
	}

	// plainBases neither call a subclass's methods by name, nor keep track of subclasses.
	plainBases = words(`builtins.object abc.ABC abc.ABCMeta typing.Generic typing.Protocol
		typing_extensions.Protocol`)

	// recordBases make a value of each class variable, and do nothing else.
	recordBases = words(
		`typing.NamedTuple typing.TypedDict typing_extensions.TypedDict enum.Enum enum.IntEnum enum.StrEnum
		enum.Flag enum.IntFlag`)

	// quietModules are Python's own. Importing one does nothing else, and their classes keep no list of subclasses.
	quietModules = words(`abc argparse ast base64 builtins calendar collections configparser contextlib copy csv
		dataclasses datetime decimal enum errno fractions functools hashlib hmac html inspect io itertools json logging
		math numbers operator os pathlib queue re string struct sys textwrap threading time types typing
		typing_extensions warnings weakref`)

	// abstractClasses are those of collections.abc, and builtinGenerics the builtins, that typing has a name for.
	abstractClasses = words(`AsyncGenerator AsyncIterable AsyncIterator Awaitable Callable Collection Container
		Coroutine Generator Hashable ItemsView Iterable Iterator KeysView Mapping MutableMapping MutableSequence
		MutableSet Reversible Sequence Sized ValuesView`)
	builtinGenerics = words("Dict FrozenSet List Set Tuple Type")

	typeNames = words(`builtins.bool builtins.bytearray builtins.bytes builtins.complex builtins.dict builtins.float
		builtins.frozenset builtins.int builtins.list builtins.object builtins.set builtins.str builtins.tuple
		builtins.type os.PathLike re.Match re.Pattern`)

	// containerBases have no members but special methods, commonMethods and containerMethods.
	containerBases = lazy.Regexp(
		`^(collections(\.abc)?\.(Mutable)?(Mapping|Sequence|Set)|builtins\.(dict|list|tuple))$`)
	containerMethods = words("fromkeys isdisjoint register _from_iterable _hash")

	// hintReaders show that code acts on annotations.
	hintReaders = strings.Fields(`fastapi pydantic typer typeguard beartype msgspec cattrs singledispatch
		singledispatchmethod get_type_hints get_annotations __annotations__ return_annotation`)

	// readsHints matches the bases that act on a class's annotations, and fieldMarks all that a dataclass reads in
	// them.
	readsHints = lazy.Regexp(`pydantic|sqlalchemy|sqlmodel|msgspec|^$`)
	fieldMarks = lazy.Regexp(`ClassVar|InitVar|KW_ONLY`)

	// forEffects matches a module, or a comment, which shows that an import is not there for its name.
	forEffects = lazy.Regexp(
		`(?i)noqa|unused|effect|regist|monkey|patch|^(readline|rlcompleter|this|antigravity|site) `)

	textMethods = words("encode decode format join split lower upper strip startswith endswith items keys values " +
		"lstrip rstrip splitlines")
	respeltMethods = words("keys extend get startswith endswith")
	typeVariables  = words("TypeVar ParamSpec TypeVarTuple")
	loggerMakers   = words("getLogger get_logger")
	logLevels      = words("debug info warning error log")
)
