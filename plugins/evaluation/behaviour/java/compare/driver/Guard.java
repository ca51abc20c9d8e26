package assay.driver;

import java.io.File;
import java.io.FileDescriptor;
import java.lang.management.ManagementFactory;
import java.security.Permission;

/**
 * Ends a case that exits, waits, runs on, starts a thread or a process, uses the network, or changes a file outside
 * the working folder. It is for accidents: a made-up input may be any path, and there may be no sandbox around it.
 */
@SuppressWarnings({"removal", "deprecation"})
final class Guard extends SecurityManager {
    private static final long POLL_MILLIS = 10;
    private static final long CASE_NANOS = 3_000_000_000L;
    private static final Thread DRIVER = Thread.currentThread();
    private static final Thread WATCH = new Thread(Guard::watch);
    private static final String FOLDER = new File("").getAbsolutePath() + "/";

    /** The number of the case that is running, or 0. */
    static volatile long running;
    /** Whether the working folder may have files. */
    static volatile boolean wrote;

    static void install() {
        System.setSecurityManager(new Guard());
        WATCH.setDaemon(true);
        WATCH.start();
    }

    private static void watch() {
        long watched = 0;
        long since = 0;
        for (int waits = 0, polls = 0; ; ) {
            try {
                Thread.sleep(POLL_MILLIS);
            } catch (InterruptedException e) {
                continue;
            }
            long now = running;
            if (now == 0 || now != watched) {
                watched = now;
                since = waits = polls = 0;
            } else if (DRIVER.getState() != Thread.State.RUNNABLE) {
                if (++waits > 500) {
                    Runtime.getRuntime().halt(1);
                } else if (waits > 2 && running == now) {
                    Hooks.limit("waits");
                    DRIVER.interrupt();
                }
            } else if (++polls > 6000) {
                // It is blocked in a system call.
                Runtime.getRuntime().halt(1);
            } else if (polls > 50) {
                // The project's loops count their steps, so this is one inside the JDK.
                long used = ManagementFactory.getThreadMXBean().getThreadCpuTime(DRIVER.getId());
                since = since == 0 ? used : since;
                if (used - since > CASE_NANOS) {
                    Runtime.getRuntime().halt(1);
                }
            }
        }
    }

    private static void refuse(String what) {
        Thread thread = Thread.currentThread();
        if (thread == DRIVER ? running != 0 : thread != WATCH) {
            throw Hooks.limit(what);
        }
    }

    /** Whether a class is being initialised. One that fails at that is lost to all later cases. */
    static boolean initialising() {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (frame.getMethodName().equals("<clinit>")) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void checkPermission(Permission permission) {
        String name = permission.getName();
        if (permission instanceof java.nio.file.LinkPermission) {
            refuse("makes a link");
        } else if (name.equals("setSecurityManager") || name.equals("setIO") || name.equals("manageProcess")) {
            refuse("changes the JVM");
        }
    }

    @Override
    public void checkPermission(Permission permission, Object context) {
        checkPermission(permission);
    }

    @Override
    public void checkWrite(String file) {
        wrote = true;
        String path = new File(file).getAbsolutePath() + "/";
        if (!path.startsWith(FOLDER) || path.contains("/../")) {
            refuse("changes a file outside its folder");
        }
    }

    @Override
    public void checkDelete(String file) {
        checkWrite(file);
        if (new File(file).getAbsoluteFile().toPath().normalize().equals(new File(FOLDER).toPath())) {
            refuse("deletes its folder");
        }
    }

    @Override
    public void checkWrite(FileDescriptor descriptor) {
        if (descriptor == FileDescriptor.out || descriptor == FileDescriptor.err) {
            refuse("writes to the JVM's own output");
        }
    }

    @Override
    public void checkRead(FileDescriptor descriptor) {
        if (descriptor == FileDescriptor.in) {
            refuse("reads the JVM's own input");
        }
    }

    @Override
    public void checkRead(String file) {
        if (file.startsWith("/dev/") && !file.endsWith("random")) {
            refuse("reads a device");
        }
    }

    @Override
    public void checkAccess(ThreadGroup group) {
        if (!initialising()) {
            refuse("starts a thread");
        }
    }

    @Override
    public void checkExit(int status) {
        refuse("exits");
    }

    @Override
    public void checkExec(String command) {
        refuse("starts a process");
    }

    @Override
    public void checkConnect(String host, int port) {
        refuse("uses the network");
    }

    @Override
    public void checkConnect(String host, int port, Object context) {
        refuse("uses the network");
    }

    @Override
    public void checkListen(int port) {
        refuse("uses the network");
    }
}
