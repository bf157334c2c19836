"""Small videos whose frames can be told apart."""

import av
import numpy as np

FRAMES = 60


def write_video(path, codec="libx264", stamps=range(FRAMES), **metadata):
    """Each frame shows its number, as six black or white stripes."""
    with av.open(str(path), "w") as video:
        video.metadata.update(metadata)
        stream = video.add_stream(codec, rate=25, width=96, height=32)
        stream.codec_context.gop_size = 12
        stream.codec_context.max_b_frames = 2
        for number, stamp in enumerate(stamps):
            stripes = np.repeat(255 * (number >> np.arange(6) & 1), 16).astype(np.uint8)
            frame = av.VideoFrame.from_ndarray(np.tile(stripes, (32, 1)), format="gray")
            frame.pts = stamp
            video.mux(stream.encode(frame))
        video.mux(stream.encode())
    return path


def number_shown(picture):
    return sum((picture.getpixel((8 + 16 * bit, 16))[0] > 127) << bit for bit in range(6))
