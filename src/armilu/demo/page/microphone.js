// Record from the microphone. The browser decodes its own recording, so the server gets plain samples.
const SAMPLING_RATE = 16_000;
const MAX_SECONDS = 60;

/** Record until `stop` is signalled or the time is up, and return mono 32-bit `samples` in base64, with their rate. */
export async function record(stop, onStart) {
  const stream = await open();
  const [recorder, parts] = [new MediaRecorder(stream), []];
  recorder.ondataavailable = ({ data }) => parts.push(data);
  if (!stop.aborted) {
    await new Promise((resolve) => {
      recorder.onstop = resolve;
      AbortSignal.any([stop, AbortSignal.timeout(1000 * MAX_SECONDS)]).onabort = () => recorder.stop();
      recorder.start();
      onStart();
    });
  }
  stream.getTracks().forEach((track) => track.stop());
  const decoder = new OfflineAudioContext(1, 1, SAMPLING_RATE);
  const sound = await decoder.decodeAudioData(await new Blob(parts).arrayBuffer()).catch(() => {
    throw new Error("The recording was too short. Press the microphone, speak, and press it again.");
  });
  return { samples: await base64(sound.getChannelData(0)), sampling_rate: sound.sampleRate };
}

function base64(samples) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1]);
    reader.readAsDataURL(new Blob([samples]));
  });
}

async function open() {
  try {
    return await navigator.mediaDevices.getUserMedia({ audio: { channelCount: 1 } });
  } catch (fault) {
    throw new Error(`The microphone cannot be used (${fault.message}). Check that this page is allowed to use it.`);
  }
}
