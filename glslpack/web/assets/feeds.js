// The values that a host gives its uniforms. The names of the feeds are those of `Feed` in hosts/.

const MOVING_FEEDS = ["time", "time_delta", "frame", "frame_rate", "date", "channel_times"];

export const isMoving = (feed) => MOVING_FEEDS.includes(feed);

// `pictures` maps each sampler to its images. The result is by uniform name.
export function fedValues(shader, { width, height }, clock, pointer, pictures) {
  const sizeOf = (name) => {
    const image = pictures.get(name)?.[0];
    return [image?.width ?? 0, image?.height ?? 0];
  };
  const now = new Date();
  const [year, month, day] = [now.getFullYear(), now.getMonth(), now.getDate()];
  const feeds = {
    time: [clock.time],
    time_delta: [clock.delta],
    frame: [clock.frame],
    frame_rate: [1 / clock.delta],
    resolution: [width, height, 1],
    size: [width, height],
    texel_size: [1 / width, 1 / height],
    ...pointer.feeds(width, height),
    date: [year, month, day, (now.getTime() - new Date(year, month, day).getTime()) / 1000],
    sample_rate: [44100],
    channel_times: Array(4).fill(clock.time),
    channel_resolutions: shader.channels.flatMap((name) => [...sizeOf(name), 1]),
  };
  const values = new Map();
  for (const name of pictures.keys()) values.set(`${name}Resolution`, sizeOf(name));
  for (const [name, parts] of Object.entries(shader.feeds)) {
    values.set(name, parts.flatMap((part) => feeds[part] ?? part));
  }
  return values;
}
