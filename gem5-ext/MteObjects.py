"""The extension's SimObjects. `mtesim.setup.extension.load()` imports this, and returns it."""

from m5.objects.ArmCPU import ArmCPU
from m5.objects.ArmDecoder import ArmDecoder
from m5.objects.ArmISA import ArmISA
from m5.objects.ArmMMU import ArmMMU
from m5.objects.ArmSeWorkload import ArmEmuLinux
from m5.objects.BaseAtomicSimpleCPU import BaseAtomicSimpleCPU
from m5.objects.BaseMinorCPU import BaseMinorCPU
from m5.objects.BaseO3CPU import BaseO3CPU
from m5.objects.Cache import BaseCache
from m5.objects.ClockedObject import ClockedObject
from m5.objects.Workload import Workload
from m5.params import NULL, Param, RequestPort, ResponsePort, VectorParam
from m5.proxy import AllProxy, Parent, Self
from m5.SimObject import PyBindMethod, SimObject


class _EveryCache(AllProxy):
    """Stands for `Parent.all`, which fails where an object has a list of caches as a parameter."""

    def find(self, parent: SimObject) -> tuple[list[BaseCache], bool]:
        return [part for part in parent.descendants() if isinstance(part, BaseCache)], True


class MteSystem(SimObject):
    type = "MteSystem"
    cxx_header = "isa/mte_system.hh"
    cxx_class = "gem5::mte::MteSystem"
    cxx_exports = [
        PyBindMethod("counterValues"),
        PyBindMethod("instructions"),
        PyBindMethod("pauseAtInstruction"),
        PyBindMethod("takeHints"),
        PyBindMethod("takeMarkers"),
        PyBindMethod("takeThreads"),
        PyBindMethod("takeProfile"),
    ]

    settings = VectorParam.String("Every key of the machine file, as section.key=value")
    profile = Param.Bool(False, "Count the cycles for which each instruction holds up commit")
    native_m5ops = Param.Bool(True, "m5ops do what they do in gem5, and are not our markers")
    lender = VectorParam.String([], "The library and the command that run what gem5 cannot")
    drams = VectorParam.SimObject([], "Each DRAMInterface, whose commands are counted")
    booted_cpus = Param.Unsigned(0, "The number of cores under a booted kernel; 0 without one")


class MteTagController(SimObject):
    type = "MteTagController"
    cxx_header = "mem/tag_controller.hh"
    cxx_class = "gem5::mte::TagController"

    cpu_side = ResponsePort("To the crossbar that is the point of coherence")
    mem_side = RequestPort("To the DRAM controllers")
    system = Param.System(Parent.any, "The system whose memory this is")
    caches = VectorParam.BaseCache(
        _EveryCache(search_self=False, search_up=True),
        "Every cache, to tell whether a line is cached",
    )
    mte = Param.MteSystem(Parent.any, "The system's MTE state")


class MteL2Agent(ClockedObject):
    type = "MteL2Agent"
    cxx_header = "mem/l2_agent.hh"
    cxx_class = "gem5::mte::L2Agent"

    port = RequestPort("To the crossbar above the core's L2")
    cpu_id = Param.Int("The core whose TLB and L2 prefetcher these are")
    l1d = Param.BaseCache("Its L1 data cache, which the prefetcher watches")
    system = Param.System(Parent.any, "The system that the core is in")
    mte = Param.MteSystem(Parent.any, "The system's MTE state")
    tag_controller = Param.MteTagController(Parent.any, "Knows where the page tables lie")


class MteMissCounter(SimObject):
    type = "MteMissCounter"
    cxx_header = "mem/miss_counter.hh"
    cxx_class = "gem5::mte::MissCounter"

    mte = Param.MteSystem(Parent.any, "The system's MTE state")
    l1i = VectorParam.BaseCache([], "The caches whose fills are l1i_misses")
    l1d = VectorParam.BaseCache([], "The caches whose fills are l1d_misses")
    l2 = VectorParam.BaseCache([], "The caches whose fills are l2_misses")
    l3 = VectorParam.BaseCache([], "The caches whose fills are l3_misses")


class MteSnoopDelay(SimObject):
    type = "MteSnoopDelay"
    cxx_header = "mem/snoop_delay.hh"
    cxx_class = "gem5::mte::SnoopDelay"

    cpu_side = ResponsePort("To a core's L2")
    mem_side = RequestPort("To the crossbar that the cores share")
    delay = Param.Latency("Added to a line that this core supplies to another")


class MteMeshPort(SimObject):
    type = "MteMeshPort"
    cxx_header = "mem/mesh_port.hh"
    cxx_class = "gem5::mte::MeshPort"

    cpu_side = ResponsePort("To a core's L2")
    mem_side = RequestPort("To the crossbar that the cores share")
    tag_controller = Param.MteTagController(Parent.any, "Has the mesh that the cores share")


class MteLinux(ArmEmuLinux):
    type = "MteLinux"
    cxx_header = "se/linux.hh"
    cxx_class = "gem5::mte::Linux"
    cxx_exports = [
        PyBindMethod("ending"),
        PyBindMethod("pagesTagged"),
        PyBindMethod("peakPages"),
        PyBindMethod("record"),
        PyBindMethod("needs"),
        PyBindMethod("inputUse"),
        PyBindMethod("obstacleToReuse"),
        PyBindMethod("beginJournal"),
        PyBindMethod("endJournal"),
        PyBindMethod("hasDiverged"),
        PyBindMethod("obstacle"),
        PyBindMethod("checkpoint"),
    ]

    mte = Param.MteSystem(Parent.any, "The system's MTE state")
    seed = Param.UInt64(1, "Seeds IRG and getrandom")
    stack_mode = Param.String("off", "Any other mode tags the stacks, and is the first thread's")
    sysroot = Param.String("", "An absolute path that exists under this folder is opened there")
    mounts = VectorParam.String([], "Each is GUEST=HOST: the guest's name for a host's path")
    guest_executable = Param.String("", "What /proc/self/exe gives; by default the host's path")
    guest_cwd = Param.String("", "What getcwd gives at first; by default the host's path")
    stdin_fd = Param.Int(-1, "The host descriptor for standard input, if not the Process's")
    stdout_fd = Param.Int(1, "The host descriptor for the guest's standard output")
    stderr_fd = Param.Int(-1, "The host descriptor for standard error, if not the Process's")
    stdin_log = Param.String("", "A file to which standard input is copied as it is read")
    output_log = Param.String("", "A file to which standard output and error are copied")
    checkpointing = Param.Bool(False, "Hold output back, and stop rather than change the host")
    private_folder = Param.String("", "If checkpointing, where files that the guest changes go")
    records_windows = Param.Bool(False, "Use the host, and save checkpoints that need a journal")
    journal = Param.String("", "A window's journal, which is replayed in place of using the host")

    @classmethod
    def _is_compatible_with(cls, obj: object) -> bool:
        """Leave `SEWorkload.init_compatible` to find gem5's own class."""
        return False


class MteRateGuest(SimObject):
    """What differs between the processes of a rate run. MteLinux explains each parameter."""

    type = "MteRateGuest"
    cxx_header = "se/rate_linux.hh"
    cxx_class = "gem5::mte::RateGuest"

    seed = Param.UInt64("As MteLinux's")
    stack_mode = Param.String("As MteLinux's")
    mounts = VectorParam.String("As MteLinux's")
    guest_executable = Param.String("As MteLinux's")
    stdin_fd = Param.Int("As MteLinux's")
    stdout_fd = Param.Int("As MteLinux's")
    stderr_fd = Param.Int("As MteLinux's")


class MteRateLinux(MteLinux):
    type = "MteRateLinux"
    cxx_header = "se/rate_linux.hh"
    cxx_class = "gem5::mte::RateLinux"
    cxx_exports = [
        PyBindMethod("hold"),
        PyBindMethod("release"),
        PyBindMethod("progressOf"),
        PyBindMethod("takeHintsOf"),
        PyBindMethod("endingOf"),
        PyBindMethod("recordOf"),
    ]

    guests = VectorParam.MteRateGuest("One for each CPU, which has a Process of its own")


class MteBootedLinux(Workload):
    type = "MteBootedLinux"
    cxx_header = "fs/booted_linux.hh"
    cxx_class = "gem5::mte::BootedLinux"
    cxx_exports = [
        PyBindMethod("stage"),
        PyBindMethod("sinceSignOfLife"),
        PyBindMethod("beginRegion"),
        PyBindMethod("endRegion"),
        PyBindMethod("finish"),
        PyBindMethod("dump"),
        PyBindMethod("checkpoint"),
    ]

    devices = RequestPort("To the bus of every device")
    mte = Param.MteSystem(Parent.any, "The system's MTE state")
    ram_size = Param.MemorySize("How much of memory, from address 0, the guest has")
    files = VectorParam.String([], "Are copied into memory before the first instruction")
    addresses = VectorParam.Addr([], "Where each of those files goes")
    entry = Param.Addr(0, "The kernel's first instruction")
    device_tree = Param.Addr(0, "The address of the device tree")
    folder = Param.String("Has the job's archive, and gets the guest's files and the report")
    seed = Param.UInt64(1, "Seeds IRG")
    tcma1 = Param.String("kernel", "TCR_EL1.TCMA1 is as the kernel has it, or clear, or set")
    stdout_fd = Param.Int(1, "The host descriptor for the guest's standard output")
    stdin_log = Param.String("", "A file to which standard input is copied as it is read")


class MteISA(ArmISA):
    type = "MteISA"
    cxx_header = "fs/isa.hh"
    cxx_class = "gem5::mte::ISA"

    kernel = Param.MteBootedLinux(Parent.any, "The workload, which keeps each core's MTE state")
    cpu_id = Param.Int(Parent.cpu_id, "The core whose registers these are")


class MteCacheWarmer(SimObject):
    type = "MteCacheWarmer"
    cxx_header = "warming/cache_warmer.hh"
    cxx_class = "gem5::mte::CacheWarmer"
    cxx_exports = [PyBindMethod("bypass"), PyBindMethod("warm")]

    system = Param.System(Parent.any, "The system whose caches these are")
    mte = Param.MteSystem(Parent.any, "The system's MTE state")
    caches = VectorParam.BaseCache([], "Every cache, those nearest to memory first")
    exact_accesses = Param.Unsigned(0, "Warming makes all of the last so many accesses again")
    sets = Param.Unsigned(1, "Of older ones, only those that would mark a cache with these sets")
    ways = Param.Unsigned(1, "and ways")


class MteDecoder(ArmDecoder):
    type = "MteDecoder"
    cxx_header = "isa/decoder.hh"
    cxx_class = "gem5::mte::Decoder"


class MteMMU(ArmMMU):
    type = "MteMMU"
    cxx_header = "isa/mmu.hh"
    cxx_class = "gem5::mte::MMU"

    mte = Param.MteSystem(Parent.any, "The system's MTE state")


class MteCPU(ArmCPU):
    ArchDecoder = MteDecoder
    ArchMMU = MteMMU


class MteAtomicCPU(BaseAtomicSimpleCPU, MteCPU):
    type = "MteAtomicCPU"
    cxx_header = "cpu/atomic/atomic_cpu.hh"
    cxx_class = "gem5::mte::AtomicCPU"

    mmu = MteMMU()
    mte = Param.MteSystem(Parent.any, "The system's MTE state")
    tag_controller = Param.MteTagController(Parent.any, "Fetches data that a fill left out")
    warmer = Param.MteCacheWarmer(NULL, "Without one, every access goes through the caches")


class MteO3CPU(BaseO3CPU, MteCPU):
    type = "MteO3CPU"
    cxx_header = "cpu/o3/o3_cpu.hh"
    cxx_class = "gem5::mte::O3CPU"

    # gem5 renames the flags apart from one another; do not let that be the limit.
    numPhysCCRegs = Self.numPhysIntRegs * 5
    numPhysVecPredRegs = Self.numPhysVecRegs
    mmu = MteMMU()
    mte = Param.MteSystem(Parent.any, "The system's MTE state")
    l1d = Param.BaseCache(NULL, "The L1 data cache, if it has a spare MSHR")
    tag_controller = Param.MteTagController(Parent.any, "Fetches data that a fill left out")


class MteMinorCPU(BaseMinorCPU, MteCPU):
    type = "MteMinorCPU"
    cxx_header = "cpu/minor/minor_cpu.hh"
    cxx_class = "gem5::mte::MinorCPU"

    mmu = MteMMU()
    mte = Param.MteSystem(Parent.any, "The system's MTE state")
    l1d = Param.BaseCache(NULL, "The L1 data cache, if it has a spare MSHR")
    tag_controller = Param.MteTagController(Parent.any, "Fetches data that a fill left out")
