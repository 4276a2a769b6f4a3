"""cuda.core, unchanged, runs a template kernel, and then a graph of it. The argument is the number of elements."""

import sys

import numpy as np
from cuda.core import Device, LaunchConfig, LegacyPinnedMemoryResource, Program, ProgramOptions, launch

SOURCE = """
template <typename T> __global__ void scale(T *values, T factor, int count)
{
    if (threadIdx.x < count)
        values[threadIdx.x] *= factor;
}"""

device = Device()
device.set_current()
stream = device.create_stream()
program = Program(SOURCE, code_type="c++", options=ProgramOptions(name="scale.cu", arch=f"sm_{device.arch}"))
kernel = program.compile("cubin", name_expressions=["scale<double>"]).get_kernel("scale<double>")

pinned = LegacyPinnedMemoryResource().allocate(20 * 8)
values = np.from_dlpack(pinned).view(np.float64)
values[:] = range(20)
on_device = device.allocate(pinned.size, stream=stream)
on_device.copy_from(pinned, stream=stream)
arguments = LaunchConfig(grid=1, block=32), kernel, on_device, np.float64(3), np.int32(sys.argv[1])
launch(stream, *arguments)

builder = stream.create_graph_builder().begin_building()
launch(builder, *arguments)
graph = builder.end_building().complete()
graph.upload(stream)
graph.launch(stream)
graph.launch(stream)

on_device.copy_to(pinned, stream=stream)
stream.sync()
print("the last is", values[-1])
