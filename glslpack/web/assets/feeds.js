// The values that a host gives its uniforms. The names of the feeds are those of `Feed` in hosts/.

const MOVING_FEEDS = ["time", "time_delta", "frame", "frame_rate", "date", "channel_times"];

// The names of the uniforms of a pass that change from frame to frame.
export function movingUniforms(pass) {
  const isMoving = (name) => [pass.feeds[name]].flat().some((part) => MOVING_FEEDS.includes(part));
  return Object.keys(pass.feeds).filter(isMoving);
}

// `frame` is {size, time, delta, number, pointer, camera}, and `sizes` has each sampler's size.
// The result is by uniform name.
export function fedValues(pass, frame, sizes) {
  const { size, time, delta } = frame;
  const now = new Date();
  const [year, month, day] = [now.getFullYear(), now.getMonth(), now.getDate()];
  const feeds = {
    time: [time],
    time_delta: [delta],
    frame: [frame.number],
    frame_rate: [1 / delta],
    resolution: [...size, 1],
    size,
    texel_size: size.map((length) => 1 / length),
    ...frame.pointer.feeds(size),
    ...frame.camera.feeds(pass, size[0] / size[1]),
    date: [year, month, day, (now.getTime() - new Date(year, month, day).getTime()) / 1000],
    sample_rate: [44100],
    channel_times: Array(4).fill(time),
    channel_resolutions: pass.channels.flatMap((name) => [...(sizes.get(name) ?? [0, 0]), 1]),
  };
  const values = new Map([...sizes].map(([name, sides]) => [`${name}Resolution`, sides]));
  for (const [name, parts] of Object.entries(pass.feeds)) {
    values.set(name, [parts].flat().flatMap((part) => feeds[part] ?? part));
  }
  return values;
}
