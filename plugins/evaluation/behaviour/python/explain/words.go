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
		typing_extensions.TypeVar typing_extensions.ParamSpec`)

	// plainBases neither call a subclass's methods by name, nor keep track of subclasses.
	plainBases = words(`builtins.object abc.ABC abc.ABCMeta typing.Generic typing.Protocol
		typing_extensions.Protocol`)

	// recordBases make a value of each class variable, and do nothing else.
	recordBases = words(
		`typing.NamedTuple typing.TypedDict typing_extensions.TypedDict enum.Enum enum.IntEnum enum.StrEnum
		enum.Flag enum.IntFlag`)

	// readsHints matches the bases that act on a class's annotations, and fieldMarks all that a dataclass reads in
	// them.
	readsHints = lazy.Regexp(`pydantic|sqlalchemy|sqlmodel|msgspec|TypedDict|^$`)
	fieldMarks = lazy.Regexp(`ClassVar|InitVar|KW_ONLY`)

	// forEffects matches a module, or a comment, which shows that an import is not there for its name.
	forEffects = lazy.Regexp(
		`(?i)noqa|unused|effect|regist|monkey|patch|^(readline|rlcompleter|this|antigravity|site) `)

	textMethods  = words("encode decode format join split lower upper strip")
	loggerMakers = words("getLogger get_logger")
	logLevels    = words("debug info warning error log")
)
