// Reads single texels back, as the GPU decodes them.
import * as THREE from "three";

const target = new THREE.WebGLRenderTarget(1, 1, { type: THREE.FloatType });
const camera = new THREE.OrthographicCamera(-1, 1, 1, -1, -1, 1);
const material = new THREE.ShaderMaterial({
  uniforms: { image: { value: null }, at: { value: new THREE.Vector2() } },
  vertexShader: "void main() { gl_Position = vec4(position, 1); }",
  fragmentShader: /* glsl */ `
    uniform highp sampler2D image;
    uniform vec2 at;
    void main() { gl_FragColor = texelFetch(image, ivec2(at), 0); }`,
  blending: THREE.NoBlending,
});
const quad = new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material);

/**
 * @param {THREE.WebGLRenderer} renderer
 * @param {THREE.Texture} image
 * @param {number} x
 * @param {number} y
 */
export function readTexel(renderer, image, x, y) {
  const texel = new Float32Array(4);
  material.uniforms.image.value = image;
  material.uniforms.at.value.set(x, y);
  renderer.setRenderTarget(target);
  renderer.render(quad, camera);
  renderer.readRenderTargetPixels(target, 0, 0, 1, 1, texel);
  renderer.setRenderTarget(null);
  material.uniforms.image.value = null;
  return [...texel];
}
